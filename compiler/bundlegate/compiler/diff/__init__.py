"""Compares two versions of bundles, context sets and settings, and says what needs review."""
