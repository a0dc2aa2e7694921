"""Exact numbers, monomials and rational functions: SymPy at the door, FLINT inside."""
