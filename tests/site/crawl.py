"""Reads a built site as a browser would, apart from running it."""

import os
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self._texts = source, [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self._texts.append(data)

    @property
    def text(self):
        return " ".join("".join(self._texts).split())

    @property
    def ids(self):
        return {a[key] for _, a in self.elements for key in ("id", "name") if key in a}

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


def content(file):
    """The page without its frame."""
    source = Path(file).read_text("utf-8")
    return Html(source[source.index("<article") : source.rindex("</article>")])


def dead_ends(site):
    """Links and anchors that lead nowhere, and anything loaded from another host."""
    root, ids, wanted, faults = os.path.abspath(site), {}, {}, []
    for file in Path(root).rglob("*.html"):
        if file.is_dir():
            continue
        page = Html(file.read_text("utf-8"))
        ids[str(file)] = page.ids
        for tag, attributes in page.elements:
            written = attributes.get("href", attributes.get("src"))
            if written is None or written.startswith("data:image/"):
                continue
            if written.lower().startswith(("http:", "https:", "mailto:", "tel:")):
                faults += [] if tag == "a" else [(str(file), written)]
                continue
            parts = urlsplit(written)
            path = os.path.join(file.parent, unquote(parts.path)) if parts.path else file
            wanted[os.path.normpath(path), unquote(parts.fragment)] = (str(file), written)
    assert ids
    for (path, fragment), link in wanted.items():
        exists = path.startswith(root + os.sep) and os.path.isfile(path)
        if not exists or (fragment and fragment not in ids.get(path, ())):
            faults.append(link)
    return faults
