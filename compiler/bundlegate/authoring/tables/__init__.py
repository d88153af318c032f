"""Reads delimited text, workbooks and markdown as rows of text."""
