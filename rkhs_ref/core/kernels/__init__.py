"""Positive semi-definite kernels. Each has one formula, which runs in every arithmetic."""
