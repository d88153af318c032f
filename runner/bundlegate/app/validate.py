"""Judges one proposal against one bundle, with the validator alone."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, SupportsFloat

from bundlegate.app.artefacts import open_for_run, read_dimension
from bundlegate.app.workspace import Workspace
from bundlegate.app.workspace_base import AnyPath
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import InvalidJson, parse_json, read_json
from bundlegate.formats.proposal import Judgement, Proposal
from bundlegate.validator.context import ValidationContext
from bundlegate.validator.judge import judge


class Validation(NamedTuple):
    judgement: Judgement
    digests: Mapping[str, object]  # of the artefact and its reference bundles, by JSON key
    currency: str


def validate(
    workspace: Workspace,
    proposal: Proposal | Mapping[str, Any] | AnyPath,
    bundle: AnyPath,
    dimension: AnyPath | None,
    allow_unanchored: bool,
) -> Validation:
    artefact = open_for_run(workspace, workspace.path(bundle), allow_unanchored)
    context = ValidationContext.of(
        artefact, read_dimension(workspace, dimension), workspace.as_of()
    )
    try:
        judgement = judge(_as_proposal(workspace, proposal), context)
    except InvalidJson as invalid:
        judgement = Judgement(
            outcome_type="rejected",
            reason=str(invalid).replace(".\n", "\n").replace("\n", "; "),
            anchored=context.baseline is not None,
            failed_check="shape",
        )
    references = {name: each.manifest.digest for name, each in artefact.references.items()}
    digests = {"artefact_digest": artefact.manifest.digest, "reference_digests": references}
    return Validation(judgement, digests, context.currency)


def _as_proposal(workspace: Workspace, given: Proposal | Mapping[str, Any] | AnyPath) -> Proposal:
    if isinstance(given, Proposal):
        return given
    if isinstance(given, Mapping):  # read as a file is, so that both get the same messages
        content = json.dumps(dict(given), indent=1, default=_as_number).encode()
        return parse_json("the proposal", content, Proposal).value
    return read_json(workspace.path(given), Proposal).value


def _as_number(value: object) -> float:
    if not isinstance(value, SupportsFloat):
        raise Refusal(f"the proposal holds a {type(value).__name__}, which JSON has no form for")
    return float(value)
