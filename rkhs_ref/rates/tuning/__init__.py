"""From an error bound to its best tuning and its rate, with a checked proof."""
