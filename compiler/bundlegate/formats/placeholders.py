"""The mark that stands in a concept where its author still owes an answer."""

OPENING = "{{FILL IN"


def placeholder(question: str) -> str:
    return f"{OPENING}: {question}}}}}"
