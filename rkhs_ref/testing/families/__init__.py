"""The checks of a kernel with parameters."""
