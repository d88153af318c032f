"""Loads a folder as a Bundle, and reads its files again for those who need their text."""

from collections.abc import Callable, Mapping
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.base.text import canonical, fingerprint, from_line
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.context_set import folder_name
from bundlegate.compiler.load.documents import read_documents
from bundlegate.compiler.load.json_files import JsonFiles, load_json_files
from bundlegate.compiler.load.reach import reach
from bundlegate.compiler.load.tree import Tree, scan
from bundlegate.formats.bundle import INDEX, MANDATE, NUMBER_FILES, Bundle, Document

# Files that were not checked out because another version has them unchanged: by path, where that
# copy is on disk, and its parse.
ReusedParses = Mapping[str, tuple[str, Document]]


def load_bundle(
    root: Path,
    is_excluded: Callable[[str], bool] | None = None,
    cache: Cache | None = None,
    reused: ReusedParses | None = None,
) -> Bundle:
    tree = scan(root, is_excluded)
    documents = read_documents(root, tree.files, cache)
    if reused:
        tree = tree.with_files({path: on_disk for path, (on_disk, _) in reused.items()})
        documents |= {path: document for path, (_, document) in reused.items()}
        documents = {path: documents[path] for path in tree.files if path in documents}
    return bundle_of(root, tree, documents, load_json_files(tree.files))


def bundle_of(
    root: Path, tree: Tree, documents: Mapping[str, Document], numbers: JsonFiles
) -> Bundle:
    """Assemble a Bundle from its listed files and their parses."""
    concepts = tuple([path for path, document in documents.items() if document.is_concept])
    refused = {fault.path for fault in tree.faults} - tree.files.keys()
    declared_id = documents[INDEX].frontmatter.bundle_id if INDEX in documents else ""
    present = refused.union(tree.files.keys() & {MANDATE, *NUMBER_FILES})
    # Any OKF author may call a concept "Project", so that alone asks for no number files.
    is_project = not present.isdisjoint(NUMBER_FILES) or (
        MANDATE in present
        and any(document.is_project and "/" not in path for path, document in documents.items())
    )
    return Bundle(
        root=root,
        bundle_id=declared_id or folder_name(root),
        id_source="index" if declared_id else "folder",
        kind="project" if is_project else "reference",
        files=tree.files,
        folders=tree.folders,
        refused=refused,
        documents=documents,
        concepts=concepts,
        reading_order=tuple([page.path for page in reach(documents) if page.is_concept]),
        baseline=numbers.baseline,
        candidate=numbers.candidate,
        mandate=numbers.mandate,
        faults=(*tree.faults, *numbers.faults),
        nested_sets=tuple(map(Path, sorted(tree.context_sets))),
        excluded=frozenset(tree.excluded),
    )


def read_content(bundle: Bundle, path: str) -> bytes:
    """Read a file's canonical bytes, and refuse if it has changed since it was parsed."""
    if path in bundle.in_memory:
        return bundle.in_memory[path]
    document = bundle.documents.get(path)
    if document and not document.size:
        return b""  # empty, or unreadable and reported as such
    with open(bundle.files[path], "rb", buffering=0) as file:
        content = canonical(path, file.readall())
    if document and fingerprint(content) != document.checksum:
        raise Refusal(
            f"{bundle.files[path]} changed while it was being read; run the command again"
        )
    return content


def read_body(bundle: Bundle, path: str) -> str:
    text = read_content(bundle, path).decode(errors="replace")
    return from_line(text, bundle.documents[path].body_line)
