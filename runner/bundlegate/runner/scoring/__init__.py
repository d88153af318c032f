"""Measures a run, and the search behind it, against a context set's answer key."""
