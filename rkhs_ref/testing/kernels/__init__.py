"""The checks of a kernel."""
