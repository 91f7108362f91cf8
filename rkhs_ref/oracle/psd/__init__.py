"""`check_psd`, its default tolerance, and its explanation of a matrix."""
