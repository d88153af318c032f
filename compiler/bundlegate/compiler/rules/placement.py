"""Files that would count under another name or elsewhere."""

from collections.abc import Collection, Iterator

from bundlegate.formats.bundle import ANSWER_KEY, MANDATE, NUMBER_FILES, SET_POINTER, Bundle
from bundlegate.formats.findings import Fault

_NESTED = tuple(f"/{name}" for name in NUMBER_FILES)


def check_placement(bundle: Bundle) -> Iterator[Fault]:
    others = sorted(bundle.files.keys() - bundle.documents.keys())
    # A project bundle says itself which number file it lacks.
    expected = (MANDATE,) if bundle.kind == "project" else (MANDATE, *NUMBER_FILES)
    yield from check_names(others, expected)
    nested = {path.rpartition("/")[0]: path for path in others if path.endswith(_NESTED)}
    for path in others:
        folder, _, name = path.rpartition("/")
        if name.lower() == ANSWER_KEY:
            message = (
                "An answer key in a bundle is not read, so nothing in it is checked or scored."
            )
            hint = f"Move it to a context set: a folder with {MANDATE} and {SET_POINTER}."
            yield Fault("unread-answer-key", path, 1, 1, message, hint)
        elif folder and name.lower() == MANDATE and folder not in nested:
            message = "A mandate in a subfolder is not read, so it is neither checked nor gated."
            hint = f"Move it to the top folder, or add a {SET_POINTER} to make a context set."
            yield Fault("unread-mandate", path, 1, 1, message, hint)
    for folder, path in nested.items():
        message = (
            f"{folder} is read as a part of {bundle.root.as_posix()}, and not as a bundle,"
            " so its numbers are not checked and it does not run."
        )
        hint = "If it is a bundle, keep index.md and concepts out of the folders above it."
        yield Fault("misplaced-file", path, 1, 1, message, hint)


def check_names(paths: Collection[str], expected: Collection[str]) -> Iterator[Fault]:
    for name in expected:
        for path in () if name in paths else paths:
            # Windows hides endings, so `mandate.json` is easily saved as `mandate.json.txt`.
            if path.lower() in (name, f"{name}.txt", f"{name}.json"):
                message = f"Only a file named exactly '{name}' is read, so this one is not."
                yield Fault("misplaced-file", path, 1, 1, message, f"Rename it to {name}.")
