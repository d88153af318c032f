"""A markdown body as safe HTML that reads as it does on GitHub or in Obsidian."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from typing import NamedTuple

import pyromark

from bundlegate.base.markdown import DIALECT
from bundlegate.base.slugs import HEADING_ID
from bundlegate.formats.bundle import Document
from bundlegate.site.markdown_extensions import (
    diagram,
    formula,
    with_callouts,
    with_footnotes_last,
    with_raised_text,
    without_formulas,
)
from bundlegate.site.page import Section
from bundlegate.site.placeholders import Placeholders, without_placeholders
from bundlegate.site.sanitiser import is_too_deep, sanitise
from bundlegate.site.theme.markup import code_block, heading_link
from bundlegate.site.translator import Translator

MOST_SECTIONS = 60

_PARSER = pyromark.Markdown(options=DIALECT)

_MAY_OPEN_HTML = re.compile(r"<(?!https?://)[A-Za-z/!?]")  # unlike `< 5` and `<https://…>`
_WRITTEN_AS_HTML = " data-written-as-html"
_OPENING = re.compile(r"<h([1-6])>")
# The theme puts these ids in selectors, so an id written as HTML must be as plain as a slug.
_HEADING = re.compile(r'<h([1-6])(?: id="([^"&%\\\s]*)")?>(.*?)</h\1>', re.DOTALL)
_LANGUAGE = re.compile(r'<pre><code class="language-([^"]*)">')
_CODE = re.compile(r'<pre lang="([^"]*)"><code>([^<]*)</code></pre>')
_LONG_CELL = re.compile(r"<td(?=[^>]*>(?:[^<]|<(?!/td)[^>]*>){40})")
_TAG = re.compile(r"<[^>]*+>")
_WRAPPED_LINE = re.compile(r"\n(?!</?(?:p|pre|li|[uo]l|h[1-6r]|t[a-z]+|d[dlt]|div|blockquote)\b)")
_FOOTNOTE_NUMBER = re.compile(r'<sup class="footnote-.*?</sup>')


class RenderedBody(NamedTuple):
    html: str
    title_id: str  # of an opening heading that repeated the title, and so was taken out
    sections: list[Section]
    text: str


def render(
    body: str,
    document: Document,
    title: str,
    relink: Callable[[str], str],
    placeholders: Placeholders,
    t: Translator,
) -> RenderedBody:
    """Render a body that `placeholders.before_links` has seen. `title` is the page's own."""
    marked_up = without_formulas(body, placeholders.for_html)
    html = with_footnotes_last(_parse(marked_up, document), t)
    # With no HTML written in it and no footnote moved, a body holds the parser's markup alone.
    # Its addresses are as untrusted as any, and `relink` checks each.
    if _MAY_OPEN_HTML.search(body) or "[^" in body:
        source = without_placeholders(body)
        html = f"<pre>{escape(source)}</pre>" if is_too_deep(html) else sanitise(html)
    html, title_id = _without_title(with_callouts(html, t), title)
    text = _searchable_text(without_placeholders(html))
    html, sections = _with_sections(relink(html))
    html = with_raised_text(html)
    if "<td" in html:
        html = _LONG_CELL.sub('<td class="long"', html)
    html = html.replace("<input ", f'<input aria-label="{t("Done")}" ')  # a task list's box
    html = _CODE.sub(lambda block: _code(block[1], block[2], t), placeholders.filled(html))
    return RenderedBody(html, title_id, sections, text)


def _searchable_text(html: str) -> str:
    """The text with a line for each paragraph or row, and without footnote numbers."""
    html = _WRAPPED_LINE.sub(" ", _FOOTNOTE_NUMBER.sub("", html))
    return text_of(html.replace("</t", " </t"))


def text_of(html: str) -> str:
    return unescape(_TAG.sub("", html))


def plain_text(line: str) -> str:
    """One line of markdown as a reader sees it. A table's row has dots between its cells."""
    if line.startswith("|"):
        line = " · ".join(cell.strip() for cell in line.strip("|").split("|"))
    return text_of(sanitise(_PARSER.html(line))).strip() or line


def _parse(body: str, document: Document) -> str:
    """Turn markdown into HTML, with the same heading ids as lint checks links against."""
    ids = iter(document.fragment_ids)
    html = _PARSER.html(_OPENING.sub(rf"<h\1{_WRITTEN_AS_HTML}>", body))
    html = _OPENING.sub(lambda m: f'<h{m[1]} id="{escape(next(ids, ""))}">', html)
    html = html.replace(_WRITTEN_AS_HTML, "")
    html = _LANGUAGE.sub(r'<pre lang="\1"><code>', html)
    if "<table>" in html:
        for side in ("left", "center", "right"):
            html = html.replace(f' style="text-align: {side}">', f' align="{side}">')
    return _HEADING.sub(_without_written_id, html) if "{#" in html else html


def _without_written_id(heading: re.Match[str]) -> str:
    """Take `{#id}` out of a heading's text. The heading has that id already."""
    opening = heading.string[heading.start() : heading.start(3)]
    return f"{opening}{HEADING_ID.sub('', heading[3])}</h{heading[1]}>"


def _without_title(html: str, title: str) -> tuple[str, str]:
    first = _HEADING.match(html)
    if first and "<a" not in first[3] and text_of(first[3]).casefold() == title.casefold():
        return html[first.end() :], unescape(first[2] or "")
    return html, ""


def _with_sections(html: str) -> tuple[str, list[Section]]:
    """List the headings, and lower them a level if need be, so that the title is the only h1."""
    step = int("<h1" in html)
    found: list[tuple[int, str, str]] = []

    def restyle(heading: re.Match[str]) -> str:
        level, id, inside = min(6, int(heading[1]) + step), heading[2], heading[3]
        if not id:
            return f"<h{level}>{inside}</h{level}>"
        found.append((level, id, inside))
        return f'<h{level} id="{id}">{inside}{heading_link(id)}</h{level}>'

    return _HEADING.sub(restyle, html), list(_sections(found))


def _sections(headings: list[tuple[int, str, str]]) -> Iterator[Section]:
    top = min((level for level, _, _ in headings), default=0)
    deepest = top + (sum(level <= top + 1 for level, _, _ in headings) <= MOST_SECTIONS)
    shown = [heading for heading in headings if heading[0] <= deepest]
    if len(shown) <= 4 * MOST_SECTIONS:  # a longer list helps nobody
        for level, id, inside in shown:
            yield Section(_TAG.sub("", without_placeholders(inside)), id, level - top)


def _code(language: str, html: str, t: Translator) -> str:
    from bundlegate.site.highlight import highlight

    if language == "mermaid":
        return diagram(html, code_block(html), t)
    drawn = formula(unescape(html), True) if language == "math" else None
    return drawn or code_block(highlight(language, html))
