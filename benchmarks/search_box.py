"""Asks the labelled queries of the site's search box, in a browser."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Page

from benchmarks.relevance import Query, Result, wanted_concept
from bundlegate.reading.readable_bundle import ReadableBundle

_FIND = (
    "async ([query, n]) => (await siteSearch.find(query, n)).hits.map((hit) => hit.href.pathname)"
)


def hits(page: Page, query: str, most: int = 10) -> list[str]:
    """The paths of the first hits, on a page of the site."""
    return [unquote(path) for path in page.evaluate(_FIND, [query, most])]


def box_results(
    page: Page, site: Path, bundles: Sequence[ReadableBundle], asked: Sequence[Query]
) -> list[Result]:
    page.goto((site / "index.html").as_uri())
    results = []
    for query in asked:
        found = hits(page, query.text)
        wanted = (wanted_concept(bundles, name) for name in query.wanted)
        pages = [f"{site.as_posix()}/{id}/{path.removesuffix('.md')}.html" for id, path in wanted]
        results.append(Result(query, [found.index(p) + 1 if p in found else None for p in pages]))
    return results
