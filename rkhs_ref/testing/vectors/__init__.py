"""Test vectors for other languages: exact inputs, and proved bounds on the right answers."""
