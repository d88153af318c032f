"""Experts' verdicts: which are awaited, where they are kept, and what a run learns."""
