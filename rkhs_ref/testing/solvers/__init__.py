"""The checks of a solver."""
