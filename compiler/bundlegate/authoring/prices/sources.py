"""Reads the tables of a file or a bundle, and derives their baseline."""

from pathlib import Path

from bundlegate.authoring.prices.sheet_options import SheetOptions
from bundlegate.authoring.prices.table_choice import derive
from bundlegate.authoring.source_file import decode, read_source
from bundlegate.authoring.tables import delimited
from bundlegate.authoring.tables.markdown import read_markdown
from bundlegate.authoring.tables.table import Table
from bundlegate.base import limits
from bundlegate.base.errors import Refusal
from bundlegate.base.phrases import join_names
from bundlegate.compiler.load.bundle import load_bundle, read_body
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.costs import Baseline
from bundlegate.formats.derivation import Derivation

_WAYS_IN = {
    ".xlsb": "Open it in Excel or LibreOffice, and save it as XLSX.",
    ".docx": "Ingest it, and name the bundle instead.",
    ".pdf": "A PDF does not say which column a figure is in; ask for the sheet itself.",
}


def derive_from_path(path: Path, project_id: str, options: SheetOptions) -> Derivation:
    if path.is_dir():
        return derive_from_bundle(load_bundle(path), project_id, options)
    return derive(path.name, tables_of_file(path), project_id, options)


def derive_from_bundle(bundle: Bundle, project_id: str, options: SheetOptions) -> Derivation:
    tables, deprecated = [], []
    for path in dict.fromkeys((*bundle.reading_order, *bundle.concepts)):
        document = bundle.documents[path]
        if document.frontmatter.status == "deprecated":
            deprecated.append(path)
        elif not document.is_verdict:
            tables += read_markdown(path, read_body(bundle, path), document.body_line)
    for path, document in bundle.documents.items():
        if any(f.rule in ("unreadable-file", "invalid-frontmatter") for f in document.faults):
            raise Refusal(f"{path} cannot be read and may hold prices; `bundlegate lint` says why")
    derivation = derive(f"the bundle {bundle.bundle_id}", tables, project_id, options)
    notes = [f"Deprecated concepts were not read: {join_names(deprecated)}."] if deprecated else []
    return derivation._replace(notes=[*derivation.notes, *notes])


def tables_of_file(path: Path) -> list[Table]:
    from bundlegate.authoring.tables import workbook  # the action does not install its readers

    content, suffix = read_source(path), path.suffix.lower()
    if suffix in workbook.SUFFIXES:
        return workbook.read_workbook(path.name, content)
    if suffix in (".md", ".markdown"):
        return read_markdown(path.name, decode(path.name, content))
    if suffix in (*delimited.SUFFIXES, ".txt"):
        return [delimited.read_delimited(path.name, decode(path.name, content))]
    raise Refusal(
        f"{path.name} is not a CSV, XLSX, XLS, ODS or markdown file. "
        + _WAYS_IN.get(suffix, "Save it as one of those.")
    )


def baseline_bytes(baseline: Baseline) -> bytes:
    content = (baseline.model_dump_json(indent=2, exclude_none=True) + "\n").encode()
    if len(content) > limits.JSON_BYTES:
        limit = limits.JSON_BYTES // limits.MEGABYTE
        raise Refusal(f"the baseline would be past the limit of {limit} MB; filter it with --where")
    return content
