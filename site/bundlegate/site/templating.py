"""Our own templates. They escape every value, and no bundle's text is ever read as one."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bundlegate.base.text import estimate_tokens
from bundlegate.formats.reports import Frozen
from bundlegate.site import labels
from bundlegate.site.addresses import url
from bundlegate.site.bundle_pages import BundlePages, per_shelf
from bundlegate.site.catalogue import Site
from bundlegate.site.compiled import compiled_templates


def environment(site: Site, artefacts: Sequence[Frozen]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        bytecode_cache=compiled_templates(),
        optimized=False,  # folding constants costs more than it saves in one build
    )
    t = site.t
    # Stamps are made before the digests, so a page that shows one has no stamp.
    digests = {frozen.bundle_id: frozen.digest for frozen in artefacts}
    templates.globals = {"site": site, "t": t, "labels": labels, "digests": digests}
    templates.filters.update(
        url=url,
        tokens=estimate_tokens,
        number=t.number,
        amount=t.amount,
        price=t.price,
        money=t.money,
        percent=t.percent,
        counted=t.count,
        decimals=t.decimals,
        moment=lambda utc: f"{utc[:10]} {utc[11:16]} UTC",
        share_of=lambda part, whole: f"{100 * part / whole if whole else 0:.2f}%",
    )

    # A page stands in many lists, and looks the same in each.
    @per_shelf
    def list_row(shelf: BundlePages, path: str) -> Markup:
        return Markup(templates.get_template("row.html").render(shelf=shelf, item=shelf.item(path)))

    templates.globals.update(list_row=list_row, parts=templates.get_template("parts.html").module)
    return templates
