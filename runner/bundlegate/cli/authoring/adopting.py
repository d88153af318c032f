"""`init --github`: the workflow, the hook, and settings that let both find the bundle."""

import json
import re
import shutil
from argparse import ArgumentTypeError
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bundlegate.authoring.draft import Draft
from bundlegate.formats.settings import SETTINGS_FILE, parse_settings
from bundlegate.git.process import run_git
from bundlegate.github.adoption import HOOKS, WORKFLOW, ActionOrigin, hooks, workflow

UNKNOWN = ActionOrigin("OWNER/bundlegate", "COMMIT")


def source(typed: str) -> ActionOrigin:
    if not (match := re.fullmatch(r"([\w.-]+/[\w.-]+)@([\w./-]+)", typed)):
        raise ArgumentTypeError(f"'{typed}' is not OWNER/NAME@COMMIT")
    return ActionOrigin(*match.groups())


def adopt(bundle: Path, given: ActionOrigin | None) -> tuple[Draft, list[str]]:
    """What to write in the bundle's repository, and what its owner has to know."""
    top = _repository_of(bundle.resolve())
    draft, notes = Draft(Path() if top == Path.cwd().resolve() else top), []
    origin = given or _installed_from() or UNKNOWN
    for name, content in ((WORKFLOW, workflow(origin)), (HOOKS, hooks(origin))):
        if draft.read(name) is None:
            draft.write(name, content)
            notes.append(f"Added {draft.root / name}.")
        elif "bundlegate" in draft.text(name):
            notes.append(f"{draft.root / name} is left as it is.")
        else:
            notes += [f"{draft.root / name} is left as it is. Add:", *content.splitlines()]
    if origin == UNKNOWN and draft.changes:
        notes.append(
            "This bundlegate was not installed from GitHub, so replace OWNER and COMMIT there"
            " with the repository and commit to take it from."
        )
    return draft, [*notes, *_cover(draft, bundle.resolve().relative_to(top))]


def _repository_of(bundle: Path) -> Path:
    here = Path.cwd().resolve()
    tops = (folder for folder in (bundle, *bundle.parents) if (folder / ".git").exists())
    return next(tops, here if bundle.is_relative_to(here) else bundle)


def _cover(draft: Draft, bundle: Path) -> Iterator[str]:
    """Workflow and hook check the roots, and would pass a bundle elsewhere in silence."""
    stored = draft.read(SETTINGS_FILE)
    roots = parse_settings(SETTINGS_FILE, stored or b"").roots
    if any(bundle.is_relative_to(root) for root in roots):
        return
    if stored is None:
        wanted = [*(root for root in roots if (draft.root / root).is_dir()), bundle.as_posix()]
        draft.write(SETTINGS_FILE, f"roots = {json.dumps(wanted, ensure_ascii=False)}\n")
        yield f"Added {draft.root / SETTINGS_FILE}, so that they check {bundle.as_posix()}."
    else:
        yield f"Add {bundle.as_posix()} to `roots` in {SETTINGS_FILE}, or it will not be checked."


def _installed_from() -> ActionOrigin | None:
    """From a git URL, or from a clone, by the record that the installer keeps."""
    record = json.loads(distribution("bundlegate").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if "dir_info" in record and shutil.which("git"):
        clone = Path(url2pathname(urlsplit(url).path))
        url = run_git("config", "remote.origin.url", folder=clone).text
        # The latest commit that GitHub has.
        commit = run_git("merge-base", "HEAD", "origin/HEAD", folder=clone).text
    on_github = re.search(r"[/@]github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", url)
    return ActionOrigin(on_github[1], commit) if on_github and commit else None
