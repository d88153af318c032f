"""The walk that decides which files exist for a run."""

from collections.abc import Callable, Mapping

from bundlegate.formats.bundle import INDEX, Document, Link


def page_at(target: str, documents: Mapping[str, Document]) -> Document | None:
    """The markdown file that a link leads to. A link to a folder leads to its index."""
    return documents.get(target) or documents.get(f"{target}/{INDEX}" if target else INDEX)


def reach(
    documents: Mapping[str, Document], repair: Callable[[str, Link], str | None] | None = None
) -> list[Document]:
    """Every file reached from the root index: depth first, in written order, each once.

    With `repair`, a link that leads nowhere is followed to where its author meant it to go.
    """
    reached: dict[str, Document] = {}
    waiting = [documents[INDEX]] if INDEX in documents else []
    while waiting:
        document = waiting.pop()
        if document.path in reached:
            continue
        reached[document.path] = document
        if document.is_verdict:
            continue
        for link in reversed(document.links + document.spaced_links if repair else document.links):
            if link.is_image or link.target in reached:
                continue
            page = page_at(link.target, documents)
            if page is None and repair and (meant := repair(document.path, link)) is not None:
                page = page_at(meant, documents)
            if page and page.path not in reached:
                waiting.append(page)
    return list(reached.values())
