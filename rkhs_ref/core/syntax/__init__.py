"""The reader of formulas, in plain text or LaTeX. It makes a tree, and never runs the text."""
