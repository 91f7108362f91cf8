"""Implementations in other languages, as programs that exchange lines of JSON."""
