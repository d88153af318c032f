"""The kinds of page. To add one, write a module with `pages(site)` and a template, and list it."""

from bundlegate.site.pages import (
    bundle,
    context_sets,
    documents,
    front,
    link_map,
    lists,
    memos,
    portfolio,
    runs,
    verdicts,
)

SEARCHED_KINDS = (bundle, documents, context_sets, memos)  # whose views may have a `search`
OTHER_KINDS = (front, portfolio, lists, link_map, runs, verdicts)
