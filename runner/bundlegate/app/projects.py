"""Makes the projects that a standing is held against, from bundles, context sets and artefacts."""

from collections.abc import Mapping
from functools import partial

from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Refusal
from bundlegate.compiler.freeze import manifest_entry
from bundlegate.compiler.load.bundle import read_body
from bundlegate.formats.bundle import MANDATE, Bundle, split_citation
from bundlegate.formats.costs import Baseline
from bundlegate.formats.mandate import Approach
from bundlegate.formats.reports import LintReport
from bundlegate.measures.history import Project, SourceFile, approaches_in


def projects_of(lint: LintReport) -> list[Project]:
    projects = [project_of_bundle(linted.bundle) for linted in lint.bundles]
    for each in lint.context_sets:
        if bundle := each.bundle:
            files = each.context_set
            approaches = approaches_in(files.mandate.value) if files.mandate else None
            project = project_of_bundle(bundle, files.project_id)
            projects.append(project._replace(approaches=approaches, is_context_set=True))
    return projects


def project_of_bundle(bundle: Bundle, default_id: str | None = None) -> Project:
    reached = (bundle.documents[path] for path in bundle.reading_order)
    concepts = (each for each in reached if each.is_verdict and each.frontmatter.verdict)
    return Project(
        project_id=bundle.project_id or default_id or bundle.bundle_id,
        bundle_id=bundle.bundle_id,
        baseline=bundle.baseline.value if bundle.baseline else None,
        candidate=bundle.candidate.value if bundle.candidate else None,
        verdict_concepts={each.path: manifest_entry(b"", each) for each in concepts},
        read_source=partial(_source_file, bundle),
        approaches=_approaches(bundle),
        derive_baseline=partial(_derived_baseline, bundle),
    )


def projects_outside_roots(workspace: Workspace, recorded_path: str) -> list[Project]:
    """Open what a run was started on, unless it is gone or the configured roots hold it."""
    from bundlegate.app.artefacts import open_bundle
    from bundlegate.app.lint import lint_paths

    path, roots = workspace.path(recorded_path), workspace.paths(*workspace.settings.roots)
    try:
        if path.is_file():
            artefact = open_bundle(workspace, path)
            manifest = artefact.manifest
            return [Project.of_artefact(manifest.project_id or manifest.bundle_id, artefact)]
        if path.is_dir() and not any(path.resolve().is_relative_to(r.resolve()) for r in roots):
            return projects_of(lint_paths(workspace, [path], workspace.trusted_cache))
    except (Refusal, OSError) as why:
        workspace.notify(f"{recorded_path} was run earlier, and cannot be read now: {why}")
    return []


def _approaches(bundle: Bundle) -> Mapping[str, Approach] | None:
    if bundle.mandate:
        return approaches_in(bundle.mandate.value)
    return None if MANDATE in bundle.files else {}


def _derived_baseline(bundle: Bundle) -> Baseline | None:
    from bundlegate.authoring.prices.sheet_options import SheetOptions
    from bundlegate.authoring.prices.sources import derive_from_bundle

    try:
        return derive_from_bundle(bundle, bundle.bundle_id, SheetOptions()).baseline
    except Refusal:
        return None  # its tables give no cost lines any more, so those that were used are gone


def _source_file(bundle: Bundle, citation: str) -> SourceFile | None:
    name, path = split_citation(citation, bundle.references)
    holder = bundle.references.get(name, bundle)
    if path not in holder.documents:
        return None
    return SourceFile(read_body(holder, path), manifest_entry(b"", holder.documents[path]))
