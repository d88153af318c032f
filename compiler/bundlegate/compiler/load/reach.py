"""Follows links from the root index, to find the files that a run can read."""

from collections.abc import Callable, Mapping

from bundlegate.base.markdown import field_targets
from bundlegate.formats.bundle import INDEX, Bundle, Document, Link


def page_at(target: str, documents: Mapping[str, Document]) -> Document | None:
    """The markdown file that a link leads to. A link to a folder leads to its index."""
    return documents.get(target) or documents.get(f"{target}/{INDEX}" if target else INDEX)


def file_named(written: str, from_path: str, bundle: Bundle) -> str | None:
    """The file or folder that a path in the frontmatter of `from_path` means, if it exists."""
    paths = field_targets(written, from_path) if written else ()
    return next((path for path in paths if path in bundle.files or path in bundle.folders), None)


def reach(
    documents: Mapping[str, Document], repair: Callable[[str, Link], str | None] | None = None
) -> list[Document]:
    """Every file reached from the root index: depth first, in written order, each once.

    With `repair`, a link that leads nowhere is followed to where its author meant it to go,
    in no particular order.
    """
    reached: dict[str, Document] = {}
    waiting = [INDEX]
    while waiting:
        if (target := waiting.pop()) in reached:
            continue
        page = page_at(target, documents)
        if page is None or page.path in reached:
            continue
        reached[page.path] = page
        if page.is_verdict:
            continue
        waiting += page.targets[::-1]
        if repair and (page.packed_spaced_links or not documents.keys() >= set(page.targets)):
            links = (link for link in page.links + page.spaced_links if not link.is_image)
            waiting += (repair(page.path, link) or link.target for link in links)
    return list(reached.values())
