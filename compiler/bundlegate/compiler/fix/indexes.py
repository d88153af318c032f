"""Lists each unreachable concept in its folder's index, and creates missing indexes."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from bundlegate.base.markdown import href
from bundlegate.base.phrases import pluralise
from bundlegate.compiler import markup
from bundlegate.compiler.edits import Edit
from bundlegate.compiler.fix.editable import (
    is_behind_symlink,
    is_editable,
    pages_leading_to_a_verdict,
    read_as_saved,
)
from bundlegate.compiler.index_entries import takes_entries, with_entries
from bundlegate.compiler.load.reach import page_at, reach
from bundlegate.formats.bundle import INDEX, Bundle


def list_unreachable(bundle: Bundle, is_reported: Callable[[str, str], bool]) -> Iterator[Edit]:
    plan = _IndexPlan(bundle)
    if INDEX in bundle.documents:
        wanted = [path for path in bundle.concepts if is_reported("unreachable", path)]
    elif is_reported("missing-index", INDEX) and plan.create(INDEX, bundle.root):
        wanted = list(bundle.concepts)
    else:
        return
    # Indexes first: one that was merely cut off may list its concepts already.
    homes = {path: plan.nearest_index(path) for path in wanted if path not in plan.barred}
    for path, index in homes.items():
        if index and path not in plan.reached:
            document = bundle.documents[path]
            plan.add(index, path, document.title, document.frontmatter.description)
    yield from plan.edits()


class _IndexPlan:
    """Collects the indexes to create and the entries to add, and turns them into edits."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.barred = pages_leading_to_a_verdict(bundle)
        self.reached = {page.path for page in reach(bundle.documents)}
        self._created: dict[str, Path] = {}
        self._entries: dict[str, list[str]] = defaultdict(list)
        self._usable: dict[str, bool] = {}

    def create(self, index: str, folder: Path) -> bool:
        # Listed, since an `Index.md` would collide with it on Windows and macOS.
        if is_behind_symlink(self._bundle, folder) or INDEX in map(str.lower, os.listdir(folder)):
            return False
        self._created[index] = folder / INDEX
        return True

    def nearest_index(self, concept: str) -> str | None:
        """Makes sure of a chain of indexes from the root down to the concept's folder."""
        folders = concept.split("/")[:-1]
        on_disk = Path(self._bundle.files[concept]).parents
        nearest = None
        for depth in range(len(folders) + 1):
            index = "/".join((*folders[:depth], INDEX))
            if index not in self._usable:
                self._usable[index] = self._connect(index, on_disk[len(folders) - depth], nearest)
            if self._usable[index]:
                nearest = index
        return nearest

    def add(self, index: str, path: str, title: str, description: str = "") -> None:
        entry = markup.link(title, href(index, path))
        if description:
            entry += f" - {markup.line(description)}"
        self._entries[index].append(entry)

    def edits(self) -> Iterator[Edit]:
        """Yield the edits, deepest first, so that an interruption leaves no link to a missing
        index.
        """
        for index in sorted({*self._entries, *self._created}, key=lambda it: (-it.count("/"), it)):
            entries = self._entries[index]
            links = pluralise(len(entries), "link")
            if on_disk := self._created.get(index):
                heading = f"# {markup.line(self._folder_name(index))}\n".encode()
                content = with_entries(heading, entries)
                yield Edit(on_disk, None, content, f"created with {links}")
            else:
                saved = read_as_saved(self._bundle, index)
                content = with_entries(saved, entries)
                yield Edit(Path(self._bundle.files[index]), saved, content, f"added {links}")

    def _connect(self, index: str, folder: Path, parent: str | None) -> bool:
        """Link an index from its parent if need be. Returns whether it can now take entries."""
        document = self._bundle.documents.get(index)
        if index not in self.reached and index not in self._created:
            if not parent or index in self.barred or not (document or self.create(index, folder)):
                return False
            has_title = document and document.title != "index"
            self.add(
                parent,
                index,
                document.title if document and has_title else self._folder_name(index),
            )
            self._walk_from(index)
        return document is None or self._takes_entries(index)

    def _takes_entries(self, index: str) -> bool:
        bundle = self._bundle
        if not is_editable(bundle, index):
            return False
        return takes_entries(read_as_saved(bundle, index), bundle.documents[index])

    def _walk_from(self, start: str) -> None:
        documents = self._bundle.documents
        waiting = [documents[start]] if start in documents else []
        while waiting:
            if (page := waiting.pop()).path not in self.reached:
                self.reached.add(page.path)
                targets = () if page.is_verdict else page.targets
                waiting += filter(None, (page_at(target, documents) for target in targets))

    def _folder_name(self, index: str) -> str:
        return [self._bundle.bundle_id, *index.split("/")][-2]
