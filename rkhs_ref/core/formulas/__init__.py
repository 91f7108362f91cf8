"""Formulas in two points, and the checker of derivations that show one to be a kernel."""
