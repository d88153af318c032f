"""The JSON files that stand in a top folder: number files, mandate and answer key."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bundlegate.formats.bundle import ANSWER_KEY, BASELINE, CANDIDATE, MANDATE
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.formats.answer_key import AnswerKey
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.json_file import JsonFile, R
    from bundlegate.formats.mandate import Mandate


class JsonFiles(NamedTuple):
    baseline: "JsonFile[Baseline] | None" = None
    candidate: "JsonFile[Candidate] | None" = None
    mandate: "JsonFile[Mandate] | None" = None
    answer_key: "JsonFile[AnswerKey] | None" = None
    faults: tuple[Fault, ...] = ()


def load_json_files(files: Mapping[str, str], with_answer_key: bool = False) -> JsonFiles:
    if not with_answer_key and not any(name in files for name in (BASELINE, CANDIDATE, MANDATE)):
        return JsonFiles()  # and pydantic is never imported

    from bundlegate.formats.answer_key import AnswerKey
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.mandate import Mandate

    baseline, baseline_faults = load_json(files, BASELINE, Baseline, "invalid-numbers")
    candidate, candidate_faults = load_json(files, CANDIDATE, Candidate, "invalid-numbers")
    mandate, mandate_faults = load_json(files, MANDATE, Mandate, "invalid-mandate")
    key, key_faults = load_json(
        files if with_answer_key else {}, ANSWER_KEY, AnswerKey, "invalid-context-set"
    )
    faults = (*baseline_faults, *candidate_faults, *mandate_faults, *key_faults)
    return JsonFiles(baseline, candidate, mandate, key, faults)


def load_json(
    files: Mapping[str, str], name: str, model: "type[R]", rule: str
) -> "tuple[JsonFile[R] | None, list[Fault]]":
    from bundlegate.formats.json_file import InvalidJson, read_json

    if name not in files:
        return None, []
    try:
        return read_json(Path(files[name]), model), []
    except InvalidJson as invalid:
        hint = f"Correct the file; `bundlegate explain {rule}` shows a good one."
        return None, [Fault(rule, name, *problem, hint) for problem in invalid.problems]
    except OSError as error:
        message = f"The file cannot be read: {error.strerror}."
        return None, [Fault("unreadable-file", name, 1, 1, message, "Check its permissions.")]
