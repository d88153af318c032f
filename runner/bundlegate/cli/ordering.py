"""Puts a job together from what `run` was told, refusing whatever disagrees."""

from pathlib import Path

from bundlegate.cli.workspace import find
from bundlegate.compiler.load.json_files import load_json_files
from bundlegate.compiler.rules.mandates import check_mandate
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.bundle import MANDATE, NUMBER_FILES
from bundlegate.formats.errors import Refusal
from bundlegate.formats.json_file import read_json
from bundlegate.formats.mandate import Mandate
from bundlegate.formats.phrases import did_you_mean, listed
from bundlegate.formats.settings import Settings
from bundlegate.runner.job import NO_MANDATE


def folder_of_project(project_id: str, settings: Settings) -> Path:
    folders: dict[str, list[Path]] = {}
    unreadable = []
    for folder in find([], settings).bundles:
        files = {name: str(folder / name) for name in NUMBER_FILES if (folder / name).exists()}
        numbers = load_json_files(files)
        for name in {
            file.value.project_id for file in (numbers.candidate, numbers.baseline) if file
        }:
            folders.setdefault(name, []).append(folder)
        if numbers.faults:
            unreadable.append(str(folder))
    matches = folders.get(project_id, [])
    if len(matches) == 1:
        return matches[0]
    if matches:
        where = listed(map(str, matches))
        raise Refusal(
            f"several bundles have the project id '{project_id}': {where}. Use --bundle-dir"
        )
    raise Refusal(
        f"no bundle under {' or '.join(settings.roots)} has the project id '{project_id}'."
        + (did_you_mean(project_id, folders) or f" Found: {listed(sorted(folders)) or 'none'}.")
        + (f" The number files of {listed(unreadable)} do not load." if unreadable else "")
    )


def project_of(artefact: Artefact, asked_for: str | None) -> str:
    declared = artefact.manifest.project_id
    if asked_for and declared and asked_for != declared:
        raise Refusal(
            f"project-id-mismatch: the command line says '{asked_for}',"
            f" but the number files of {artefact.manifest.bundle_id} say '{declared}'"
        )
    return declared or asked_for or artefact.manifest.bundle_id


def mandate_for(artefact: Artefact, bundle: Path, given: Path | None) -> Mandate:
    """The mandate that was named, else the one in the bundle's folder, else none."""
    path = given or bundle / MANDATE
    if given is None and not path.is_file():
        return NO_MANDATE
    file = read_json(path, Mandate)
    if faults := list(check_mandate(file, artefact.manifest.bundle_id, artefact.baseline)):
        raise Refusal("\n".join(f"{path}, line {f.line}: {f.rule}: {f.message}" for f in faults))
    return file.value
