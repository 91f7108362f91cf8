"""Arrays of real numbers in four arithmetics that share one interface."""
