"""Files and formats: what users bring, and what they take away."""
