"""Loads the number files, mandate and answer key in the top folder of a bundle or set."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bundlegate.base import limits
from bundlegate.base.phrases import phrase
from bundlegate.base.text import FETCH_FROM_LFS, LFS_POINTER, is_lfs_pointer
from bundlegate.formats.bundle import ANSWER_KEY, BASELINE, CANDIDATE, MANDATE
from bundlegate.formats.findings import Fault

if TYPE_CHECKING:
    from bundlegate.base.json_file import JsonFile
    from bundlegate.formats.answer_key import AnswerKey
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.mandate import Mandate

# In the order of JsonFiles, each with the rule that reports a file that does not load.
_RULES = {
    BASELINE: "invalid-numbers",
    CANDIDATE: "invalid-numbers",
    MANDATE: "invalid-mandate",
    ANSWER_KEY: "invalid-context-set",
}


class JsonFiles(NamedTuple):
    baseline: "JsonFile[Baseline] | None"
    candidate: "JsonFile[Candidate] | None"
    mandate: "JsonFile[Mandate] | None"
    answer_key: "JsonFile[AnswerKey] | None"
    faults: tuple[Fault, ...]


def load_json_files(files: Mapping[str, str], *, with_answer_key: bool = False) -> JsonFiles:
    loaded: dict[str, Any] = dict.fromkeys(_RULES)
    faults: list[Fault] = []
    for name in _RULES:
        if name in files and (with_answer_key or name != ANSWER_KEY):
            loaded[name], found = _load(name, Path(files[name]))
            faults += found
    return JsonFiles._make((*loaded.values(), tuple(faults)))


def _load(name: str, on_disk: Path) -> tuple[object, list[Fault]]:
    try:
        with on_disk.open("rb") as file:
            content = file.read(limits.JSON_BYTES + 1)
    except OSError as error:
        message = phrase("The file cannot be read: {why}.", why=error.strerror)
        return None, [Fault("unreadable-file", name, 1, 1, message, "Check its permissions.")]
    if is_lfs_pointer(content):
        return None, [Fault("unreadable-file", name, 1, 1, LFS_POINTER, FETCH_FROM_LFS)]

    # Imported here, so that a bundle with no JSON file is linted without pydantic.
    from bundlegate.base.json_file import InvalidJson, parse_json
    from bundlegate.formats.answer_key import AnswerKey
    from bundlegate.formats.costs import Baseline, Candidate
    from bundlegate.formats.mandate import Mandate

    models: dict[str, Any] = {
        BASELINE: Baseline,
        CANDIDATE: Candidate,
        MANDATE: Mandate,
        ANSWER_KEY: AnswerKey,
    }
    try:
        return parse_json(name, content, models[name]), []
    except InvalidJson as invalid:
        hint = phrase(
            "Correct the file; `bundlegate explain {rule}` shows a good one.", rule=_RULES[name]
        )
        return None, [Fault(_RULES[name], name, *problem, hint) for problem in invalid.problems]
