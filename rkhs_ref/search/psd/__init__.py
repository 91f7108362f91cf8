"""Proposing evidence that a matrix is, or is not, positive semi-definite."""
