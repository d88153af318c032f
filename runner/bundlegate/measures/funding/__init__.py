"""Chooses which measures to fund."""
