"""Reads a bundle as it will be once a draft's changes are written."""

from bundlegate.authoring.draft import Draft
from bundlegate.base.json_file import JsonFile, R, parse_json
from bundlegate.base.text import canonical
from bundlegate.compiler.load.bundle import bundle_of
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.load.json_files import JsonFiles
from bundlegate.compiler.load.tree import Tree
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.costs import Baseline, Candidate


def bundle_after(draft: Draft, stored: Bundle | None) -> Bundle:
    """`stored` is the bundle on disk, if there is one yet. The mandate is left out."""
    written = {path: canonical(path, it) for path, it in draft.changes.items() if it is not None}
    removed = draft.changes.keys() - written.keys()
    files = {**(stored.files if stored else {}), **{p: str(draft.root / p) for p in written}}
    files = {path: on_disk for path, on_disk in files.items() if path not in removed}
    documents = {
        **(stored.documents if stored else {}),
        **{path: parse_document(path, it) for path, it in written.items() if path.endswith(".md")},
    }

    def loaded(path: str, model: type[R]) -> JsonFile[R] | None:
        content = draft.read(path)
        return None if content is None else parse_json(path, content, model)

    bundle = bundle_of(
        draft.root,
        Tree({}, {""}, [], [], []).with_files(files),
        {path: documents[path] for path in sorted(files) if path in documents},
        JsonFiles(loaded(BASELINE, Baseline), loaded(CANDIDATE, Candidate), None, None, ()),
    )
    return bundle._replace(in_memory=written, references=stored.references if stored else {})
