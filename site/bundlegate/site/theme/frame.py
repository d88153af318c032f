"""The header, menus and footer around every page.

Material's templates are rendered once, with a slot for each part that differs from page to page.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from types import SimpleNamespace

import material  # type: ignore[import-untyped]
from jinja2 import FileSystemLoader

from bundlegate.site.addresses import FRONT, GENERATED, ROOT, url
from bundlegate.site.page import Section
from bundlegate.site.template_cache import bytecode_cache, cached_text
from bundlegate.site.theme.markup import table_of_contents
from bundlegate.site.translator import Translator

_SLOT = "\1"
_THEME = Path(material.__file__).with_name("templates")
_HERE = Path(__file__).parent
# Without these hooks Material leaves its search box to our script, and fetches no index of its own.
_SEARCH_HOOKS = re.compile(r' data-md-component="search[\w-]*"| name="search"')
_THEME_FILE = re.compile(f'{ROOT}{GENERATED}/(assets/[^"]+)"')


def _render_frame(t: Translator) -> str:
    """Render Material's page with a named slot for each part that `Frame.fill` supplies."""
    import mkdocs
    from mkdocs.theme import Theme

    theme = Theme(
        "material",
        language=t.language,
        font=False,  # or it calls another host
        icon={"logo": "material/book-check-outline"},
        palette=[
            # Without the first, the system's scheme at the first visit would be kept for ever.
            _palette("", "default", "material/theme-light-dark", t("Switch to dark mode")),
            _palette("dark", "slate", "material/weather-night", t("Switch to light mode")),
            _palette("light", "default", "material/weather-sunny", t("Follow the system's mode")),
        ],
    )
    environment = theme.get_env()
    environment.bytecode_cache = bytecode_cache()
    environment.filters["url"] = lambda path: url(path if path == FRONT else f"{GENERATED}/{path}")
    config = {
        "theme": dict(theme),
        "site_name": _slot("site"),
        "extra": {"homepage": FRONT},
        "plugins": {"material/search": SimpleNamespace(config={"enabled": True})},
    }
    frame = FileSystemLoader(_HERE).load(environment, "frame.html")
    html = frame.render(
        config=config,
        page={"meta": {"title": _slot("title")}},
        nav={"homepage": {}},
        base_url=ROOT,
        mkdocs_version=mkdocs.__version__,
        slot=_slot,
        t=t,
    )
    return re.sub(r"\s*\n\s*", "\n", _SEARCH_HOOKS.sub("", html)).strip()


class Frame:
    def __init__(self, site_title: str, t: Translator, version: str) -> None:
        html = cached_text(f"frame-{t.language}", version, lambda: _render_frame(t))
        self._site = escape(site_title)
        parts = html.split(_SLOT)
        self._parts, self._slots = [part.encode() for part in parts], parts[1::2]
        self._contents = escape(t("On this page"))
        self._files = {name: _THEME / name for name in _THEME_FILE.findall(html)}

    def files(self) -> Iterator[tuple[str, Path]]:
        """The stylesheets, scripts and icons that the frame loads, each with its address."""
        yield from ((f"{GENERATED}/{name}", file) for name, file in self._files.items())
        yield from ((f"{GENERATED}/{file.name}", file) for file in (_HERE / "assets").iterdir())

    def fill(self, title: str, menu: str, sections: Sequence[Section], content: str) -> bytes:
        slots = {
            "site": self._site,
            "title": escape(title),
            "menu": menu,
            "contents": table_of_contents(self._contents, sections),
            "content": content,
        }
        parts = self._parts.copy()
        parts[1::2] = [slots[name].encode(errors="replace") for name in self._slots]
        return b"".join(parts)


def _slot(name: str) -> str:
    return _SLOT + name + _SLOT


def _palette(preference: str, scheme: str, icon: str, label: str) -> dict[str, object]:
    return {
        "media": f"(prefers-color-scheme: {preference})"
        if preference
        else "(prefers-color-scheme)",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": icon, "name": label},
    }
