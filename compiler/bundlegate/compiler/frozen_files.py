"""Which of a bundle's files its artefact holds. Lint, the diff and freezing all ask here."""

import os

from bundlegate.formats.bundle import NEVER_FROZEN, Bundle, is_read_by_runs


def frozen_files(bundle: Bundle) -> list[str]:
    """The markdown, the number files and the files that the markdown links to, sorted."""
    if bundle.artefact_hashes:
        return list(bundle.artefact_hashes)
    linked = {path for document in bundle.documents.values() for path in document.attachments}
    return [
        path
        for path, on_disk in bundle.files.items()
        if is_read_by_runs(path) or (path in linked and not is_withheld(on_disk))
    ]


def left_out_files(bundle: Bundle) -> list[str]:
    """The files that nothing links to. A mandate or an answer key is never expected in there."""
    others = bundle.files.keys() - set(frozen_files(bundle))
    return sorted(path for path in others if path not in NEVER_FROZEN)


def is_withheld(on_disk: str) -> bool:
    """Whether a file is a mandate or an answer key, also under a symlink's other name."""
    names = (on_disk, os.path.realpath(on_disk))
    return any(os.path.basename(name).lower() in NEVER_FROZEN for name in names)
