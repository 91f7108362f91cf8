"""Risk bounds with their constants, and learning curves to set beside them."""
