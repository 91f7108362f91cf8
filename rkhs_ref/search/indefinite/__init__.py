"""Proposes points and weights on which a function is not positive semi-definite."""
