"""Exact proofs about the signs of polynomials with rational coefficients."""
