"""From text or sympy to rows of exponents. Nothing here runs text as code."""
