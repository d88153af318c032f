"""Compares two versions by what a run would read and decide."""
