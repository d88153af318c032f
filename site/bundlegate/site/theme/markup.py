"""The pieces of a page that carry Material's classes."""

from collections.abc import Sequence
from html import escape

from bundlegate.site.addresses import url
from bundlegate.site.page import Section


def heading_link(id: str) -> str:
    """The link to itself that a heading shows under the pointer."""
    return f'<a class="headerlink" href="#{id}" aria-hidden="true" tabindex="-1">#</a>'


def code_block(html: str) -> str:
    return f'<div class="highlight"><pre><code>{html}</code></pre></div>'


def table_of_contents(label: str, sections: Sequence[Section]) -> str:
    """The list beside a page. The label is HTML already."""
    if len(sections) < 2:
        return ""
    items = "".join(
        f'<li class="md-nav__item depth-{depth}">'
        f'<a href="#{id}" class="md-nav__link">{title}</a></li>'
        for title, id, depth in sections
    )
    return (
        '<div class="md-sidebar md-sidebar--secondary" data-md-component="sidebar"'
        ' data-md-type="toc"><div class="md-sidebar__scrollwrap">'
        '<div class="md-sidebar__inner">'
        f'<nav class="md-nav md-nav--secondary" aria-label="{label}">'
        f'<span class="md-nav__title">{label}</span>'
        f'<ul class="md-nav__list" data-md-component="toc">{items}</ul></nav></div></div></div>'
    )


def menu_link(title: str, address: str, style: str = "") -> str:
    return f'<li class="md-nav__item {style}">{_menu_anchor(address)}">{escape(title)}</a></li>'


def with_current(menu: str, address: str) -> str:
    """Marks the links to this address as the page that is open."""
    anchor = _menu_anchor(address)
    return menu.replace(anchor, f'{anchor} md-nav__link--active" aria-current="page')


def menu_heading(title: str) -> str:
    return f'<li class="md-nav__item heading">{escape(title)}</li>'


def _menu_anchor(address: str) -> str:
    return f'<a href="{url(address)}" class="md-nav__link'
