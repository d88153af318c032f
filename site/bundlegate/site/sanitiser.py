"""Removes from untrusted HTML whatever could run, load or restyle something."""

import re
from collections import Counter

import nh3

from bundlegate.site.labels import ALERTS

DEEPEST = 500

_CELL = {"align", "colspan", "rowspan"}
# It escapes < and > inside attributes too, so its output can be read with regular expressions.
_CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS | {"input", "tfoot"})
    - {"area", "map", "article", "aside", "header", "footer", "nav"},
    attributes={
        "*": {"id", "title"},
        "a": {"href", "name"},
        "img": {"src", "alt", "width", "height"},
        "input": {"checked"},
        "details": {"open"},
        "ol": {"start"},
        "pre": {"lang"},
        "p": {"align"},
        "div": {"align"},
        "td": _CELL,
        "th": _CELL,
    },
    set_tag_attribute_values={"input": {"type": "checkbox", "disabled": ""}},
    allowed_classes={
        "blockquote": {f"markdown-alert-{kind}" for kind in ALERTS},
        "div": {"footnote-definition"},
        "sup": {"footnote-reference", "footnote-definition-label"},
    },
    url_schemes={"http", "https", "mailto", "tel", "data"},
    link_rel=None,
)
_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*)", re.IGNORECASE)
_NEVER_NESTED = {"a", "br", "col", "dd", "dt", "hr", "img", "input", "li", "p", "td", "th", "tr"}


def sanitise(html: str) -> str:
    return _CLEANER.clean(html)


def is_too_deep(html: str) -> bool:
    """Whether the tags nest too deep to sanitise, which takes time by the square of the depth."""
    if html.count("<") < 10 * DEEPEST:
        return False
    depths: Counter[str] = Counter()
    for tag in _TAG.finditer(html):
        if (name := tag[2].lower()) not in _NEVER_NESTED:
            depths[name] = max(0, depths[name] + (-1 if tag[1] else 1))
            if depths[name] > DEEPEST:
                return True
    return False
