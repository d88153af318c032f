"""Sanitising takes time by the square of the depth, so absurdly nested HTML is not attempted."""

import re
from collections import Counter

DEEPEST = 500

_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*)", re.IGNORECASE)
_NEVER_NESTED = {"a", "br", "col", "dd", "dt", "hr", "img", "input", "li", "p", "td", "th", "tr"}


def is_too_deep(html: str) -> bool:
    if html.count("<") < 10 * DEEPEST:
        return False
    depths: Counter[str] = Counter()
    for tag in _TAG.finditer(html):
        if (name := tag[2].lower()) not in _NEVER_NESTED:
            depths[name] = max(0, depths[name] + (-1 if tag[1] else 1))
            if depths[name] > DEEPEST:
                return True
    return False
