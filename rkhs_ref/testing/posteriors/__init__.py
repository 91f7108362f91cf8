"""The rules for a Gaussian process's posterior and likelihood."""
