"""Sets up Jinja for our templates. They escape every value, and no bundle's text is a template."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from html import escape
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bundlegate.base.text import estimate_tokens
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import Frozen
from bundlegate.site import labels
from bundlegate.site.addresses import url
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle
from bundlegate.site.markdown_extensions import with_raised_text
from bundlegate.site.site_model import Site
from bundlegate.site.template_cache import bytecode_cache
from bundlegate.site.translator import Translator


def environment(site: Site, artefacts: Sequence[Frozen]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        bytecode_cache=bytecode_cache(),
        optimized=False,  # folding constants costs more than it saves in one build
    )
    t = site.t
    # Fingerprints are made before the digests, so a page that shows one has no fingerprint.
    digests = {frozen.bundle_id: frozen.digest for frozen in artefacts}
    templates.globals = {"site": site, "t": t, "labels": labels, "digests": digests}
    templates.globals["finding_row"] = partial(_finding_row, t)
    templates.filters.update(
        url=url,
        sentence=_as_sentence,
        raised=lambda text: Markup(with_raised_text(escape(text))),
        tokens=estimate_tokens,
        number=t.number,
        amount=t.amount,
        price=t.price,
        money=t.money,
        rate=t.rate,
        fixed=t.fixed,
        percent=t.percent,
        counted=t.count,
        decimals=t.decimals,
        moment=partial(_time, t, "time"),
        day=partial(_time, t, "day"),
        share_of=lambda part, whole: f"{100 * part / whole if whole else 0:.2f}%",
    )

    # Cached, since a page is in many lists and looks the same in each.
    @cached_per_bundle
    def list_row(bundle_pages: BundlePages, path: str) -> Markup:
        return Markup(
            templates.get_template("item_row.html").render(
                bundle_pages=bundle_pages, item=bundle_pages.item(path)
            )
        )

    templates.globals.update(list_row=list_row, parts=templates.get_template("parts.html").module)
    return templates


def _time(t: Translator, shown: str, moment: str | datetime) -> Markup:
    """A moment's day, or its day and time, in UTC. site.js changes it to the reader's zone."""
    utc = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)
    text = t.day(utc) + (f", {utc:%H:%M} UTC" if shown == "time" else "")
    return Markup('<time datetime="{}" data-local="{}">{}</time>').format(
        f"{utc:%Y-%m-%dT%H:%MZ}", shown, text
    )


def _finding_row(
    t: Translator, finding: Finding, place: str, href: str = "", number: int = 0, line: str = ""
) -> Markup:
    """A finding as a list item. Not a template, which would be slow over thousands of them."""
    id = f' id="finding:{number}"' if number else ""
    place = f'<a href="{escape(href)}">{escape(place)}</a>' if href else escape(place)
    quoted = f"<p><code>{escape(line)}</code></p>" if line else ""
    return Markup(
        f'<li class="{finding.severity}"{id}>\n<p>{_rule_name(t, finding.severity, finding.rule)}\n'
        f"<small>{place} · {t('line {n}', n=finding.line)} · <code>{finding.rule}</code></small>"
        f"</p>\n<p>{escape(t.finding(finding))}</p>{quoted}</li>\n"
    )


@lru_cache(maxsize=128)
def _rule_name(t: Translator, severity: str, rule: str) -> str:
    name = f"{t(labels.SEVERITY[severity])}: {t(labels.RULES.get(rule, rule))}"
    return f"<strong>{escape(name)}</strong>"


def _as_sentence(words: str) -> str:
    """End the words with a full stop, and start with a capital unless they start with a name."""
    is_word = words.partition(" ")[0].rstrip(",").isalpha()
    return f"{words[:1].upper() if is_word else words[:1]}{words[1:]}."
