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

PAGE_KINDS = (
    front,
    portfolio,
    bundle,
    documents,
    lists,
    link_map,
    context_sets,
    runs,
    memos,
    verdicts,
)
