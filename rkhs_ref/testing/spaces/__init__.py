"""The checks of an inner product."""
