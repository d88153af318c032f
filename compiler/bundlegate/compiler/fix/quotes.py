"""Puts quotes round the frontmatter values that stop the YAML from loading."""

from collections.abc import Callable, Iterator
from pathlib import Path

from bundlegate.base.phrases import pluralise
from bundlegate.compiler.edits import Edit
from bundlegate.compiler.fix.editable import is_writable, read_as_saved
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.load.yaml_nodes import with_quotes
from bundlegate.formats.bundle import Bundle

MOST_VALUES = 50  # in one file, which is parsed again after each


def quote_values(bundle: Bundle, is_reported: Callable[[str, str], bool]) -> Iterator[Edit]:
    for path, document in bundle.documents.items():
        is_invalid = is_reported("invalid-frontmatter", path) and not document.is_unreadable
        if is_invalid and is_writable(bundle, path) and (edit := _quoted(bundle, path)):
            yield edit


def _quoted(bundle: Bundle, path: str) -> Edit | None:
    """None unless quoting makes the file load. A verdict is left to its author."""
    saved, document = read_as_saved(bundle, path), bundle.documents[path]
    lines, replaced = saved.splitlines(keepends=True), list[tuple[str, str]]()
    while document.is_unparsed:
        at = document.faults[0].line - 1
        written = lines[at].decode().rstrip("\r\n")
        is_syntax_error = "not valid YAML" in document.faults[0].message
        if not is_syntax_error or len(replaced) == MOST_VALUES or not (new := with_quotes(written)):
            return None
        lines[at] = lines[at].replace(written.encode(), new.encode())
        replaced.append((written.strip(), new.strip()))
        document = parse_document(path, b"".join(lines))
    if document.is_verdict:
        return None
    what = f"quoted {pluralise(len(replaced), 'value')}"
    return Edit(Path(bundle.files[path]), saved, b"".join(lines), what, tuple(replaced))
