"""Puts the site's own HTML into a rendered body, without passing it through the sanitiser.

A placeholder is written into the markdown, comes through the parser as text, and is replaced last.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape

from bundlegate.formats.findings import Finding
from bundlegate.site.translator import Translator

# Unicode keeps these two for a program's own use. The random part keeps a page from forging one.
_MARK, _CLOSE = "\ufdd0", "\ufdd1"
_OPEN = _MARK + os.urandom(4).hex()
_ANY = re.compile(rf"{_OPEN}\w+{_CLOSE}")
_TO_REPLACE = re.compile(
    rf"<[^<>{_MARK}]*+{_MARK}[^>]*+>"  # a tag, whose attributes must stay text
    rf"|{_OPEN}(?P<html>\d+){_CLOSE}"
    rf"|{_OPEN}f(?P<finding>\d+){_CLOSE}"
    r'(?P<link><a [^>]*>.*?</a>|<span class="picture.*?</span>|<img [^>]*>'
    r"|!?\[\[[^\]<]*\]\]|!?\[[^\]<]*\]\([^)<]*\))?",
    re.DOTALL,
)
_LINK_RULES = ("broken-link", "broken-anchor", "link-outside-bundle", "wikilink")


class Placeholders:
    """One page's placeholders for HTML and findings. `placed` numbers the findings shown."""

    def __init__(self, t: Translator) -> None:
        self._t = t
        self._html: list[str] = []
        self._findings: dict[int, Finding] = {}
        self.placed: set[int] = set()

    def for_html(self, html: str) -> str:
        self._html.append(html)
        return f"{_OPEN}{len(self._html) - 1}{_CLOSE}"

    def before_links(self, body: str, first_line: int, findings: Iterable[Finding]) -> str:
        """Put a placeholder before each link that has a finding. They are numbered from 1."""
        body = body.replace("\0", "\ufffd")  # as CommonMark asks; in a page it stands for the root
        by_line = defaultdict(list)
        for number, finding in enumerate(findings, 1):
            if finding.rule in _LINK_RULES:
                self._findings[number] = finding
                by_line[finding.line - first_line].append((finding.column - 1, number))
        if not by_line:
            return body
        lines = body.split("\n")
        for row, places in by_line.items():
            line, pieces, done = lines[row], [], 0
            for column, number in sorted(places):
                column -= line[column - 1 : column + 1] == "!["
                pieces += [line[done:column], f"{_OPEN}f{number}{_CLOSE}"]
                done = column
            lines[row] = "".join(pieces) + line[done:]
        return "\n".join(lines)

    def filled(self, html: str) -> str:
        return _TO_REPLACE.sub(self._fill, html) if _OPEN in html else html

    def _fill(self, found: re.Match[str]) -> str:
        if found["html"]:
            return self._html[int(found["html"])]
        if not found["finding"]:
            return without_placeholders(found[0])
        number, link = int(found["finding"]), self.filled(found["link"] or "")
        finding = self._findings[number]
        self.placed.add(number)
        if not link.startswith("<"):
            link = f'<span class="broken">{link}</span>'
        note = escape(self._t.finding(finding))
        return (
            f'<span class="at-fault {finding.severity}" id="finding:{number}" tabindex="0">'
            f'{link}<span class="popup">{note}</span></span>'
        )


def without_placeholders(text: str) -> str:
    return _ANY.sub("", text) if _OPEN in text else text
