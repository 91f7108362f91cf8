"""The kit for testing other implementations."""
