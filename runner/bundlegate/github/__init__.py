"""Talks to GitHub: reads events and commands, and writes comments."""
