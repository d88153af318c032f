"""A bundle's own page: is it ready, what does it cost today, and what is proposed."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from bundlegate.formats.bundle import BASELINE, CANDIDATE, INDEX, MANDATE
from bundlegate.site import labels
from bundlegate.site.bundle_pages import BundlePages
from bundlegate.site.menus import bundle_menu, trail
from bundlegate.site.page import Page, SearchText, View
from bundlegate.site.pages.documents import render_document, search_text
from bundlegate.site.site_model import Site
from bundlegate.site.translator import Translator

SHOWN = 8  # cost lines and types

_LINK_RULES = {
    "reference-missing",
    "invalid-reference",
    "broken-link",
    "broken-anchor",
    "broken-path",
    "link-outside-bundle",
    "wikilink",
}


class Check(NamedTuple):
    label: str
    state: str  # "good", "warning" or "error"
    detail: str


def pages(site: Site) -> Iterator[Page]:
    return (
        Page(bundle_pages.home, partial(_bundle, site, bundle_pages))
        for bundle_pages in site.bundles
    )


def _bundle(site: Site, bundle_pages: BundlePages) -> View:
    bundle = bundle_pages.bundle
    index = bundle.documents.get(INDEX)
    rendered, linker, findings = (
        render_document(site, bundle_pages, index) if index else (None, None, [])
    )
    concepts = [bundle_pages.fields[path] for path in bundle.concepts]
    types = Counter(fields.type for fields in concepts).most_common()
    if len(types) > SHOWN:
        types[SHOWN - 1 :] = [(site.t("Other types"), sum(n for _, n in types[SHOWN - 1 :]))]
    trust = Counter[str](fields.trust for fields in concepts)
    values = {
        "bundle_pages": bundle_pages,
        "bundle": bundle,
        "description": index.frontmatter.description if index else "",
        "body": Markup(rendered.html) if rendered else "",
        "title_id": rendered.title_id if rendered else "",
        "findings": findings,
        "checks": list(_checklist(bundle_pages, site.t)),
        "codes": bundle_pages.costs.codes[:SHOWN] if bundle_pages.costs else (),
        "types": types,
        "trust": [(site.t(label), trust[tier]) for tier, label in labels.TRUST.items()],
        "runs": site.runs_of(bundle_pages),
        "references": site.references_of(bundle_pages),
        "named_by": site.projects_naming(bundle_pages),
    }
    return View(
        title=bundle_pages.title,
        template="bundle.html",
        values=values,
        menu=bundle_menu(site, bundle_pages, bundle_pages.home),
        trail=trail(site, None),
        search=search_text(bundle_pages, index, rendered)
        if index and rendered
        else SearchText("", "", ""),
        copies=tuple(linker.copies.items()) if linker else (),
    )


def _checklist(bundle_pages: BundlePages, t: Translator) -> Iterator[Check]:
    """Group lint's findings into the readiness checklist. Each counts under exactly one line."""
    bundle = bundle_pages.bundle
    groups: dict[str, list[str]] = {}
    for finding in bundle_pages.linted.findings:
        path = bundle_pages.path_of(finding)
        if finding.rule in _LINK_RULES:
            group = "links"
        elif finding.rule in ("unreachable", "missing-index"):
            group = "reach"
        elif finding.rule == "missing-cost-baseline":
            group = BASELINE
        elif finding.rule == "missing-validator-input":
            group = CANDIDATE
        elif path in (BASELINE, CANDIDATE, MANDATE):
            group = path
        else:
            group = "files"
        groups.setdefault(group, []).append(finding.severity)

    def check(group: str, label: str, detail: str, *, holds: bool = True) -> Check:
        found = groups.get(group, [])
        if found:
            detail = " · ".join(filter(None, (detail, t.count(len(found), "finding|findings"))))
        state = "error" if "error" in found else "warning" if found or not holds else "good"
        return Check(label, state, detail)

    yield check("files", t("Files are well formed"), t.count(len(bundle.documents), "file|files"))
    links = sum(len(document.links) for document in bundle.documents.values())
    yield check("links", t("Links lead somewhere"), t.count(links, "link|links"))
    reached, total = len(bundle.reading_order), len(bundle.concepts)
    detail = t("{n} of {total}", n=reached, total=total)
    yield check("reach", t("A run reaches every concept"), detail, holds=reached == total)
    if bundle.kind == "project" or bundle_pages.costs:
        lines = t.count(len(bundle_pages.costs.codes), "line|lines") if bundle_pages.costs else ""
        yield check(BASELINE, t("The cost baseline is in place"), lines, holds=bool(lines))
        holds = bool(bundle.candidate and bundle_pages.costs)
        yield check(CANDIDATE, t("The projected measure fits the baseline"), "", holds=holds)
    if MANDATE in bundle.files:
        count = len(bundle.mandate.value.approaches) if bundle.mandate else 0
        detail = t.count(count, "approach|approaches") if count else ""
        yield check(MANDATE, t("The mandate is valid"), detail, holds=bool(bundle.mandate))
