"""Turns documents and extractions into concepts."""
