"""The exact question whether a matrix is positive semi-definite, and the rules that decide it."""
