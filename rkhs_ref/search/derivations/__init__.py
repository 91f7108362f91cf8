"""Proposes derivations that show a formula to be a kernel, and points that show it to be none."""
