"""Gupta & Huang (1977): screening the variables of a linear regression."""
