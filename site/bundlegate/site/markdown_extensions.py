"""What authors write beyond CommonMark: callouts, footnotes, raised text, formulas and diagrams."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from html import escape, unescape
from typing import Any

from pyromark import Options, events_with_range

from bundlegate.base.markdown import DIALECT
from bundlegate.base.text import spliced
from bundlegate.site.labels import ALERTS
from bundlegate.site.translator import Translator

_LONGEST_FORMULA, _LONGEST_DIAGRAM = 2_000, 10_000  # characters; longer ones stay as source

# GitHub's five kinds are the parser's. Obsidian's may have any kind, a title and a fold mark.
_CALLOUT = re.compile(
    r'<blockquote class="markdown-alert-(?P<alert>\w+)">'
    r"|<blockquote>\n<p>\[!(?P<kind>[\w-]+)\][+-]? *"
    r"(?P<title>(?:<[^>]*>|[^<\n])*?)(?P<end></p>|\n)"
)
_ALERT_LIKE = {
    **dict.fromkeys(("hint", "success", "check", "done"), "tip"),
    **dict.fromkeys(("attention", "question", "help", "faq"), "warning"),
    **dict.fromkeys(("danger", "error", "failure", "fail", "missing", "bug"), "caution"),
}
_FOOTNOTE = re.compile(
    r'<div class="footnote-definition" id="([^"]*)"><sup [^>]*>\d+</sup>(.*?)(?:</div>\n|\Z)',
    re.DOTALL,
)
_FOOTNOTE_REFERENCE = re.compile(r'<sup class="footnote-reference"><a href="#([^"]*)">\d+</a>')
# Code and tags are matched first, so that they are passed over.
_RAISED = re.compile(r"(?s)<code\b.*?</code>|<[^>]*>|\^([\w,*†)\[\]+−-]{1,8})\^(?![\w({])")
_HIDDEN_CARET = "<span hidden>^</span>"
# The library sizes a label's background without knowing the reader's font, and too tightly.
_WIDER_LABELS = (
    "<style>[data-merman-source-classes~=edgeLabel] > :is(rect, text)"
    " { transform-box: fill-box; transform-origin: center; transform: scale(.9) }"
    " g[data-merman-source-classes~=edgeLabel] > rect { transform: scaleX(1.25) }</style>"
)


def with_callouts(html: str, t: Translator) -> str:
    """Give each callout its title. None is folded, since a model reads all of it."""

    def opening(found: re.Match[str]) -> str:
        written = (found["alert"] or found["kind"]).lower()
        kind = written if written in ALERTS else _ALERT_LIKE.get(written, "note")
        title = f'<p class="alert-title">{found["title"] or t(ALERTS[kind])}</p>'
        return f'<blockquote class="markdown-alert-{kind}">{title}' + "<p>" * (found["end"] == "\n")

    return _CALLOUT.sub(opening, html)


def with_footnotes_last(html: str, t: Translator) -> str:
    """Move the footnotes to the end, each with a link back. Labels match in any letter case."""
    notes = _FOOTNOTE.findall(html)
    if not notes:
        return html
    numbers: dict[str, int] = {}

    def reference(found: re.Match[str]) -> str:
        label = found[1].lower()
        id = "" if label in numbers else f' id="fnref:{label}"'
        number = numbers.setdefault(label, len(numbers) + 1)
        return f'<sup class="footnote-reference"><a{id} href="#fn:{label}">{number}</a>'

    html = _FOOTNOTE_REFERENCE.sub(reference, _FOOTNOTE.sub("", html))
    notes = [(label.lower(), _FOOTNOTE_REFERENCE.sub(reference, text)) for label, text in notes]
    cited, moved = set(numbers), []
    for label, text in notes:
        number = numbers.setdefault(label, len(numbers) + 1)
        shown = str(number)
        if label in cited:
            shown = f'<a href="#fnref:{label}" title="{t("Back to the text")}">{number} ↑</a>'
        head = f'<sup class="footnote-definition-label">{shown}</sup>'
        moved.append(
            (number, f'<div class="footnote-definition" id="fn:{label}">{head}{text}</div>')
        )
    return f"{html}<hr>" + "".join(note for _, note in sorted(moved))


def with_raised_text(html: str) -> str:
    """Raise `^1^`, which is how `ingest` writes a footnote's mark or a power.

    The carets stay in the page, unseen, since a memo finds its figure by the words as written.
    """

    def raised(found: re.Match[str]) -> str:
        return f"<sup>{_HIDDEN_CARET}{found[1]}{_HIDDEN_CARET}</sup>" if found[1] else found[0]

    return _RAISED.sub(raised, html) if "^" in html else html


def without_formulas(body: str, placeholder: Callable[[str], str]) -> str:
    """Replace each formula between dollar signs by a placeholder for its HTML."""
    if body.count("$") < 2:
        return body
    source = body.encode()
    found = ((start, end, formula(*written)) for start, end, written in _formulas(body, source))
    drawn = ((start, end, placeholder(html).encode()) for start, end, html in found if html)
    return spliced(source, drawn).decode()


def _formulas(body: str, source: bytes) -> Iterator[tuple[int, int, tuple[str, bool]]]:
    events: Iterator[tuple[Any, Any]] = events_with_range(
        body, options=DIALECT | Options.ENABLE_MATH
    )
    for event, span in events:
        start, end = span["start"], span["end"]
        if type(event) is not dict:
            continue
        if "DisplayMath" in event:
            yield start, end, (event["DisplayMath"], True)
        # Dollar signs that touch a word or a number are money or variables: `$40-$55`.
        elif "InlineMath" in event and not (
            source[start - 1 : start].isalnum() or source[end : end + 1].isalnum()
        ):
            yield start, end, (event["InlineMath"].strip("`"), False)


def formula(latex: str, is_block: bool) -> str | None:
    """A formula as MathML, which shows its source when focused. None if it cannot be read."""
    from math_core import LatexError, LatexToMathML

    if len(latex) > _LONGEST_FORMULA:
        return None
    try:
        mathml = LatexToMathML().convert_with_local_state(latex, displaystyle=is_block)
    except LatexError:
        return None
    source = f'<span class="popup"><code>{escape(latex.strip())}</code></span>'
    return f'<span class="math{" block" * is_block}" tabindex="0">{mathml}{source}</span>'


def diagram(escaped_source: str, source_block: str, t: Translator) -> str:
    """A Mermaid diagram as a picture, in which no script can run, with its source below it."""
    try:
        import mmdr
    except ImportError:
        why = t("This diagram is drawn once the extra {name} is installed.", name="[diagrams]")
        return f'{source_block}<p class="note">{why}</p>'
    try:
        if len(escaped_source) > _LONGEST_DIAGRAM:
            raise ValueError("too long")
        svg = (
            mmdr.render(unescape(escaped_source)).svg().replace("</svg>", _WIDER_LABELS + "</svg>")
        )
    except ValueError:
        return f'{source_block}<p class="note">{t("This diagram could not be drawn.")}</p>'
    box = re.search(r'viewBox="\S+ \S+ (\d+)', svg)
    picture = (
        f'<img src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"'
        f' alt="{t("Diagram")}" width="{box[1] if box else 600}">'
    )
    details = f"<details><summary>{t('The diagram as text')}</summary>{source_block}</details>"
    return f'<div class="diagram">{picture}{details}</div>'
