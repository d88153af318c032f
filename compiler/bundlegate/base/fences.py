"""Markdown code blocks."""

import re


def in_fence(text: str, language: str = "") -> str:
    """Wrap text in a code block whose fence is too long for the text to close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
