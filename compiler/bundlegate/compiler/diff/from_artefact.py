"""An artefact as a Bundle again, in memory, so that it can be linted and compared."""

from pathlib import Path

from bundlegate.base.json_file import parse_json
from bundlegate.compiler.frozen_files import frozen_files
from bundlegate.compiler.load.bundle import bundle_of, read_content
from bundlegate.compiler.load.document import parse_document
from bundlegate.compiler.load.json_files import JsonFiles
from bundlegate.compiler.load.tree import Tree
from bundlegate.compiler.parallel import parallel_map
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import BASELINE, CANDIDATE, Bundle
from bundlegate.formats.costs import Baseline, Candidate


def bundle_from_artefact(artefact: Artefact, other: Bundle | None) -> Bundle:
    """Rebuild a bundle from an artefact. `other` is the bundle that it will be compared with.

    The parse of each unchanged file is reused from `other`, which also supplies what no artefact
    holds: a folder for the settings to match, and the names of the files that were left out.
    """
    contents, manifest = artefact.contents, artefact.manifest
    markdown = [path for path in contents if path.endswith(".md")]
    known = {
        path: other.documents[path]
        for path in markdown
        if other
        and path in other.documents
        and contents[path]
        and read_content(other, path) == contents[path]
    }
    changed = [path for path in markdown if path not in known]
    for document in parallel_map(lambda path: parse_document(path, contents[path]), changed):
        known[document.path] = document
    names = [*manifest.files, *(other.files.keys() - set(frozen_files(other)) if other else ())]
    tree = Tree({}, {""}, [], [], list(other.excluded if other else ()))
    baseline = parse_json(BASELINE, contents[BASELINE], Baseline) if BASELINE in contents else None
    candidate = (
        parse_json(CANDIDATE, contents[CANDIDATE], Candidate) if CANDIDATE in contents else None
    )
    bundle = bundle_of(
        other.root if other else Path(),
        tree.with_files(dict.fromkeys(names, "")),
        {path: known[path] for path in markdown},
        JsonFiles(baseline, candidate, mandate=None, answer_key=None, faults=()),
    )
    hashes = {path: entry.sha256 for path, entry in manifest.files.items()}
    return bundle._replace(bundle_id=manifest.bundle_id, in_memory=contents, artefact_hashes=hashes)
