"""PyTorch and JAX functions as the functions that the checks take. Neither is a dependency."""
