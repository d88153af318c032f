"""The kinds of page. To add one, write a module with `pages(site)` and a template, and list it."""

from bundlegate.site.pages import bundle, documents, front, link_map, lists

KINDS = (front.pages, bundle.pages, documents.pages, lists.pages, link_map.pages)
