"""The trusted checkers. They take any candidate, and account for every rounding error."""
