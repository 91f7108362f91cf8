"""Exact rational functions of the constants in a bound, and proofs of their signs."""
