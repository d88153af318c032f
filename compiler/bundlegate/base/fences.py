"""Markdown code blocks."""

import re


def in_fence(text: str, language: str = "") -> str:
    """The fence is longer than any run of backticks in the text, so the text cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
