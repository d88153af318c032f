"""Turns a question into a mandate: models plan, read, propose approaches and test them."""
