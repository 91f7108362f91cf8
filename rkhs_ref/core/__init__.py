"""All that a verdict trusts, and nothing else. docs/architecture.md gives the reading order."""
