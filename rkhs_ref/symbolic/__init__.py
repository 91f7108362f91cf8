"""Formulas as sympy expressions: built within limits, signed exactly, and written back."""
