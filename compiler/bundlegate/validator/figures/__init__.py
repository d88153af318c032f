"""Reads the figures in a concept: each value with its unit, its place and a quote."""
