"""Runs a mandate against an artefact."""
