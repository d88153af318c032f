"""Derives a cost baseline from tables, accounting for every row."""
