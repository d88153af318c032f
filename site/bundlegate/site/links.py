"""Points a page's links and pictures at the site. What leads nowhere is marked, and is no link."""

import re
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import quote

from bundlegate.base.markdown import resolve
from bundlegate.compiler.frozen_files import is_withheld
from bundlegate.compiler.load.reach import file_named, page_at
from bundlegate.site.addresses import url
from bundlegate.site.attachments import (
    DRAWINGS_IN_A_PAGE,
    PICTURES,
    embedded_drawing,
    extension,
)
from bundlegate.site.autolinks import with_autolinks
from bundlegate.site.bundle_pages import BundlePages, cached_per_bundle, index_of, parent
from bundlegate.site.translator import Translator

_LINK = re.compile(r"<a(?: ([^>]*))?>")
_PLAIN_LINK = re.compile(r'<a href="([^"#?&]+)">')
_PICTURE = re.compile(r"<a[ >]|</a>|<img\b([^>]*)>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_ID = re.compile(r'<\w+[^>]* (?:id|name)="([^"]*)"')
_WEB = re.compile(r"(?:https?://|mailto:|tel:)\S", re.IGNORECASE)


class Target(NamedTuple):
    href: str = ""
    problem: str = ""  # why it does not lead where it was meant to


class Linker:
    """Rewrites the links of one page. `copies` gathers the files that they lead to."""

    def __init__(self, bundle_pages: BundlePages, path: str, t: Translator) -> None:
        self._bundle_pages, self._path, self._t = bundle_pages, path, t
        self._folder, self._html = parent(path), ""
        self._ids: set[str] | None = None
        self._in_link, self._drawing_bytes_left = False, DRAWINGS_IN_A_PAGE
        self.copies: dict[str, str] = {}

    def relink(self, html: str) -> str:
        """Rewrite every link and picture in HTML whose attributes are quoted and escaped."""
        self._html = html
        html = _LINK.sub(self._link, html)
        if "<img" in html:
            html = _PICTURE.sub(self._picture, html)
        return with_autolinks(html)

    def target(self, written: str) -> Target:
        bundle_pages, t = self._bundle_pages, self._t
        place = resolve(written, self._path)
        if place is None:
            written = f"https:{written}" if written.startswith("//") else written
            return Target(written) if _WEB.match(written) else Target("", t("Not a web address"))
        path, fragment = place
        if page := page_at(path, bundle_pages.bundle.documents):
            return self._heading(page.path, fragment)
        if path in bundle_pages.folders:
            return Target(url(bundle_pages.folders[path].address))
        if path in bundle_pages.attachments:
            if is_withheld(bundle_pages.bundle.files[path]):
                return Target("", t("This file is never published"))
            self.copies[bundle_pages.attachments[path]] = bundle_pages.bundle.files[path]
            return Target(url(bundle_pages.attachments[path]))
        if path in bundle_pages.bundle.folders:
            return Target("", t("This folder holds no pages"))
        return Target("", t("Broken link: {target}", target=written))

    def source(self, written: str) -> str:
        """The URL of what frontmatter names, or nothing: it may name a source in any words."""
        path = file_named(written, self._path, self._bundle_pages.bundle)
        if path is not None:
            _, mark, fragment = written.partition("#")
            return self.target(f"/{quote(path)}{mark}{fragment}").href
        return written if _WEB.match(written) else ""

    def _heading(self, path: str, fragment: str) -> Target:
        page = url(self._bundle_pages.addresses[path])
        if not fragment:
            return Target(page)
        id = _anchors(self._bundle_pages, path).get(fragment.lower())
        if id is None and path == self._path:  # a footnote
            if self._ids is None:
                self._ids = set(map(unescape, _ID.findall(self._html)))
            id = fragment if fragment in self._ids else None
        if id is not None:
            return Target(f"{'' if path == self._path else page}#{quote(id, safe=':')}")
        if fragment.lower() == "top":
            return Target(page)
        return Target(page, self._t("No such heading: {target}", target=fragment))

    def _link(self, tag: re.Match[str]) -> str:
        if plain := _plain_link(self._bundle_pages, self._folder, tag[0]):
            return plain
        attributes = dict(_ATTRIBUTE.findall(tag[1] or ""))
        written = attributes.pop("href", None)
        if written is None and attributes.keys() & {"id", "name"}:
            return tag[0]
        # The sanitiser has dropped an address that is malformed, or that would run a script.
        href, problem = self.target("javascript:" if written is None else unescape(written))
        if href:
            attributes["href"] = escape(href)
        if problem:
            attributes |= {"class": "broken", "title": escape(problem)}
        return _tag("a", attributes)

    def _picture(self, tag: re.Match[str]) -> str:
        if tag[1] is None:
            self._in_link = tag[0] != "</a>"
            return tag[0]
        attributes = dict(_ATTRIBUTE.findall(tag[1]))
        written = unescape(attributes.get("src", "javascript:"))
        if source := self._picture_source(written):
            return _tag("img", attributes | {"src": escape(source), "loading": "lazy"})
        # Shown as words: a picture from another host would tell that host who is reading.
        label = attributes.get("alt") or escape(self._t("Picture"))
        href, problem = self.target(written)
        kept = {"id": attributes["id"]} if "id" in attributes else {}
        if problem:
            kept |= {"class": "picture broken", "title": escape(problem)}
        elif not self._in_link:
            return f"{_tag('a', kept | {'class': 'picture', 'href': escape(href)})}{label}</a>"
        return f"{_tag('span', {'class': 'picture'} | kept)}{label}</span>"

    def _picture_source(self, written: str) -> str | None:
        if written.startswith("data:image/"):
            return written
        path, _ = resolve(written, self._path) or ("", "")
        if path not in self._bundle_pages.attachments or is_withheld(
            self._bundle_pages.bundle.files[path]
        ):
            return None
        if extension(path) == "svg":
            drawing = embedded_drawing(
                self._bundle_pages.bundle.files[path], self._drawing_bytes_left
            )
            self._drawing_bytes_left -= len(drawing or "")
            return drawing
        return self.target(written).href if extension(path) in PICTURES else None


@cached_per_bundle
def _plain_link(bundle_pages: BundlePages, folder: str, tag: str) -> str | None:
    """Rewrite a link to a whole page, the usual kind. The result holds for the whole folder."""
    written = _PLAIN_LINK.fullmatch(tag)
    place = resolve(written[1], index_of(folder)) if written else None
    page = page_at(place[0], bundle_pages.bundle.documents) if place else None
    return f'<a href="{url(bundle_pages.addresses[page.path])}">' if page else None


@cached_per_bundle
def _anchors(bundle_pages: BundlePages, path: str) -> dict[str, str]:
    """A page's heading ids, keyed by their lower case, in which lint compares them."""
    return {anchor.lower(): anchor for anchor in bundle_pages.bundle.documents[path].fragment_ids}


def _tag(name: str, attributes: dict[str, str]) -> str:
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in attributes.items()) + ">"
