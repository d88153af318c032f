"""Loads a folder as a ContextSet."""

import os
from pathlib import Path
from unicodedata import normalize

from bundlegate.base.phrases import did_you_mean, phrase
from bundlegate.compiler.load.json_files import load_json_files
from bundlegate.compiler.load.tree import scan
from bundlegate.formats.bundle import MANDATE, SET_POINTER, is_folder_name
from bundlegate.formats.context_set import ContextSet, Pointer
from bundlegate.formats.findings import Fault

DOCS = "docs/"
_KEYS = ("name", "bundle_id")
_LONGEST_POINTER = 4096
_POINTER_HINT = "Write two lines: 'name: <the bundle's folder>' and 'bundle_id: <its id>'."


def load_context_set(root: Path) -> ContextSet:
    tree = scan(root)
    json_files = load_json_files(tree.files, with_answer_key=True)
    refused = {fault.path for fault in tree.faults}
    faults = [fault for fault in tree.faults if not fault.path.startswith(DOCS)]
    pointer = None
    if SET_POINTER in tree.files:
        pointer, pointer_faults = _read_pointer(tree.files[SET_POINTER])
        faults += pointer_faults
    for name in (SET_POINTER, MANDATE):
        if name not in tree.files and name not in refused:
            hint = "Add it; a set needs bundle.txt and mandate.json, named in lower case."
            faults.append(_invalid(1, phrase("The context set has no {name}.", name=name), hint))
    return ContextSet(
        root=root,
        name=folder_name(root),
        files=tree.files,
        refused=refused,
        pointer=pointer,
        mandate=json_files.mandate,
        answer_key=json_files.answer_key,
        baseline=json_files.baseline,
        candidate=json_files.candidate,
        faults=(*faults, *json_files.faults),
    )


def folder_name(folder: Path) -> str:
    return normalize("NFC", os.path.basename(os.path.abspath(folder)))


def _read_pointer(on_disk: str) -> tuple[Pointer | None, list[Fault]]:
    try:
        with open(on_disk, encoding="utf-8-sig") as file:
            text = normalize("NFC", file.read(_LONGEST_POINTER + 1))
    except UnicodeDecodeError:
        return None, [_invalid(1, "The file is not UTF-8.", "Save it again as UTF-8.")]
    except OSError as error:
        return None, [
            _invalid(
                1, phrase("It cannot be read: {why}.", why=error.strerror), "Check its permissions."
            )
        ]
    if len(text) > _LONGEST_POINTER:
        return None, [
            _invalid(
                1,
                phrase(
                    "The file is past the limit of {longest_pointer} characters.",
                    longest_pointer=_LONGEST_POINTER,
                ),
            )
        ]
    values: dict[str, tuple[str, int]] = {}
    faults = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, colon, value = (part.strip() for part in line.partition(":"))
        key, value = key.lower(), value.strip("\"'")
        if not colon or not value:
            faults.append(_invalid(number, "This line is not 'key: value'."))
        elif key not in _KEYS:
            faults.append(
                _invalid(
                    number,
                    phrase(
                        "Unknown key '{key}'.{suggestion}",
                        key=key,
                        suggestion=did_you_mean(key, _KEYS),
                    ),
                )
            )
        elif key in values:
            faults.append(_invalid(number, phrase("The key '{key}' is repeated.", key=key)))
        elif key == "name" and not is_folder_name(value):
            faults.append(
                _invalid(
                    number, phrase("'{value}' is a path, not the name of a folder.", value=value)
                )
            )
        else:
            values[key] = (value, number)
    faults = faults or [
        _invalid(1, phrase("'{key}' is missing.", key=key)) for key in _KEYS if key not in values
    ]
    if faults:
        return None, faults
    (name, name_line), (bundle_id, bundle_id_line) = values["name"], values["bundle_id"]
    return Pointer(name, bundle_id, name_line, bundle_id_line), []


def _invalid(line: int, message: str, hint: str = _POINTER_HINT) -> Fault:
    return Fault("invalid-context-set", SET_POINTER, line, 1, message, hint)
