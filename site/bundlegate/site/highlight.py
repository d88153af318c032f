"""Colours for code blocks."""

from functools import cache, lru_cache
from html import escape, unescape

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import STANDARD_TYPES, Name, Punctuation, Text, _TokenType

_LONGEST = 50_000  # characters; some lexers take far more than linear time


@lru_cache(maxsize=256)
def highlight(language: str, html: str) -> str:
    """Colour escaped code. Code in an unknown language stays plain."""
    lexer = _lexer(language.lower())
    if lexer is None or len(html) > _LONGEST:
        return html
    return "".join(
        f'<span class="{style}">{escape(text, False)}</span>'
        if (style := _style(kind))
        else escape(text, False)
        for kind, text in lexer.get_tokens(unescape(html))
    )


@cache
def _lexer(language: str) -> Lexer | None:
    # Asking for an unknown name would search every installed package for plugins.
    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language, stripnl=False) if known else None


@cache
def _style(kind: _TokenType) -> str:
    if kind is Name or kind[:1] in (Text, Punctuation):
        return ""
    return STANDARD_TYPES.get(kind) or (_style(kind.parent) if kind.parent else "")
