"""Proposing the minimiser of a problem, by way of its dual."""
