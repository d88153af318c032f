"""Turns results into terminal text, comments, SARIF and JSON. Nothing here prints."""
