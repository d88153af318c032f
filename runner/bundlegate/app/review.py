"""Records that a person has reviewed concepts."""

from collections.abc import Sequence
from pathlib import Path

from bundlegate.app.workspace import Workspace
from bundlegate.authoring.draft import Draft
from bundlegate.authoring.review import Review, mark_reviewed
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.compiler.edits import apply
from bundlegate.compiler.load.bundle import load_bundle
from bundlegate.compiler.load.discover import discover
from bundlegate.formats.bundle import is_reserved


def review(workspace: Workspace, paths: Sequence[Path], by: str) -> list[Review]:
    """Mark each named concept, and each concept in a named folder. All are in one bundle."""
    if not (by := " ".join(by.split()).removeprefix("human:")):
        raise UsageError("say who reviewed it, with --by")
    if missing := [path for path in paths if not path.exists()]:
        raise Refusal(f"{missing[0]} does not exist")
    # A folder is looked up by a file in it, or it would pass for a bundle of its own.
    files = [next(path.rglob("*.md"), path) if path.is_dir() else path for path in paths]
    roots = discover(files).bundles
    if len(roots) != 1:
        raise Refusal("name concepts, or folders of them, in one bundle")
    [root] = roots
    draft, now, reviews = Draft(root), workspace.timestamp(), dict[str, str]()
    documents = load_bundle(root).documents
    for path in paths:
        if not path.resolve().is_relative_to(root.resolve()):
            raise Refusal(f"{path} is outside the bundle {root}")
        inside = path.resolve().relative_to(root.resolve())
        if path.is_dir():
            found = [
                it for it in documents if Path(it).is_relative_to(inside) and not is_reserved(it)
            ]
            reviews |= {it: mark_reviewed(draft, it, by, now) for it in found}
        elif (name := inside.as_posix()) not in documents:
            raise Refusal(f"{path} cannot be marked: it is not a concept")
        elif why_not := mark_reviewed(draft, name, by, now):
            raise Refusal(f"{path} cannot be marked: {why_not}")
        else:
            reviews[name] = ""
            if (parts := path.with_suffix("")).is_dir() and parts not in paths:
                workspace.notify(f"To mark the rest of {path.name} too, name {parts}")
    if all(reviews.values()):
        raise Refusal("there is no concept there that can be marked")
    apply(root, draft.edits())
    return [Review((root / path).as_posix(), why_not) for path, why_not in reviews.items()]
