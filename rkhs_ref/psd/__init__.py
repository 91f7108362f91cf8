"""Deciding whether a matrix is positive semi-definite: search, then certify."""
