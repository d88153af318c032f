"""Guesses which file a broken link was meant to reach."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from bundlegate.base.markdown import resolve
from bundlegate.formats.bundle import INDEX, Bundle, Link


class NearMatches:
    """Looks up a bundle's paths in ways that forgive typing mistakes."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def exists(self, target: str) -> bool:
        bundle = self._bundle
        return target in bundle.files or target in bundle.folders or target in bundle.refused

    def of(self, source: str, link: Link) -> list[str]:
        """The existing paths closest to a link's target, from the likeliest kind of slip."""
        if "\0" in link.target:
            return []
        if link.fragment and (whole := f"{link.target}#{link.fragment}") in self._bundle.files:
            return [whole]
        unslashed = resolve(link.written.replace("\\", "/"), source)
        from_root = resolve(link.written, INDEX)
        readings = (link.target, *(place[0] for place in (unslashed, from_root) if place))
        paths = _simplified(readings)
        for path in paths:
            if matches := self._by_path.get(path):
                return matches
        name = paths[0].replace("\\", "/").rpartition("/")[2]
        return [] if name == "index" else self._by_name.get(name, [])

    def likely(self, source: str, link: Link) -> str | None:
        """The only near match, if there is just one. It is good for a hint, not for a repair."""
        if self.exists(link.target):
            return None
        matches = self.of(source, link)
        return matches[0] if len(matches) == 1 else None

    def respelt(self, source: str, link: Link) -> str | None:
        """The file whose very path a link spells in another way: in another letter case, with
        backslashes, with `+` for a space, with `#` unencoded or without `.md`."""
        if link.fragment and (whole := f"{link.target}#{link.fragment}") in self._bundle.files:
            return whole
        target, _ = resolve(link.written.replace("\\", "/"), source) or (link.target, "")
        spellings = {target.casefold(), target.casefold().replace("+", " ")}
        matches = [
            path
            for path in self._by_path.get(_simplified([target])[0], ())
            if {path.casefold(), path.casefold().removesuffix(".md")} & spellings
        ]
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _simplified_files(self) -> list[str]:
        return _simplified(self._bundle.files)

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        folders = sorted(self._bundle.folders)
        keys = self._simplified_files + _simplified(folders)
        return _grouped((*self._bundle.files, *folders), keys)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = [path.rpartition("/")[2] for path in self._simplified_files]
        return _grouped(self._bundle.files, names)


def _grouped(paths: Iterable[str], keys: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path, key in zip(paths, keys, strict=True):
        groups[key].append(path)
    return groups


def is_named_in_full(link: Link, path: str) -> bool:
    """Whether the link's fragment is really part of the file's name, as in `c#.md`."""
    return path == f"{link.target}#{link.fragment}"


def _simplified(paths: Iterable[str]) -> list[str]:
    """Drop from paths what people get wrong: letter case, the ending, and how a space is spelt."""
    # As one text, since a bundle has thousands. No file's name holds a NUL.
    text = "\0".join((*paths, "")).casefold().replace(".md\0", "\0").replace(".html\0", "\0")
    return text.replace(" ", "-").replace("_", "-").replace("+", "-").split("\0")[:-1]
