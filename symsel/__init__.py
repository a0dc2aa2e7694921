"""Exact algebra for choosing regression variables: Brooks (1973) and Gupta & Huang (1977)."""
