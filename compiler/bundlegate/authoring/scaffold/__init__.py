"""Writes a new bundle from what its author can answer."""
