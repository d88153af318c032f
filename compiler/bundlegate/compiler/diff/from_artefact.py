"""An artefact as a Bundle again, in memory, so that it can be linted and compared."""

from pathlib import Path

from bundlegate.base.json_file import parse_json
from bundlegate.compiler.load.bundle import bundle_of, read_content
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.load.json_files import JsonFiles
from bundlegate.compiler.load.tree import Tree
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle, is_never_frozen
from bundlegate.formats.costs import Baseline, Candidate


def bundle_from_artefact(artefact: Artefact, twin: Bundle | None) -> Bundle:
    """`twin` is what it will be compared with. That lends the parse of each unchanged file, and
    what no artefact holds: a place for the settings to match, and the files left out of it."""
    contents, manifest = artefact.contents, artefact.manifest
    markdown = [path for path in contents if path.endswith(".md")]
    known = {
        path: twin.documents[path]
        for path in markdown
        if twin
        and path in twin.documents
        and contents[path]
        and read_content(twin, path) == contents[path]
    }
    changed = [path for path in markdown if path not in known]
    for document in parallel_map(lambda path: parse_document(path, contents[path]), changed):
        known[document.path] = document
    names = [*manifest.files, *filter(is_never_frozen, twin.files if twin else ())]
    tree = Tree({}, {""}, [], [], list(twin.excluded if twin else ()))
    baseline = parse_json(BASELINE, contents[BASELINE], Baseline) if BASELINE in contents else None
    candidate = (
        parse_json(CANDIDATE, contents[CANDIDATE], Candidate) if CANDIDATE in contents else None
    )
    bundle = bundle_of(
        twin.root if twin else Path(),
        tree.with_files(dict.fromkeys(names, "")),
        {path: known[path] for path in markdown},
        JsonFiles(baseline, candidate, mandate=None, answer_key=None, faults=()),
    )
    return bundle._replace(bundle_id=manifest.bundle_id, in_memory=contents)
