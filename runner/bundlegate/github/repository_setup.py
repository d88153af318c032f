"""Adds the workflow and the pre-commit hook to a repository, for `init --github`."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bundlegate.authoring.draft import Draft
from bundlegate.formats.settings import SETTINGS_FILE, parse_settings
from bundlegate.git.process import run_git

WORKFLOW = ".github/workflows/bundlegate.yml"
HOOKS = ".pre-commit-config.yaml"

_OWN_ACTION = "./ # zizmor: ignore[self-repository] act and actionlint do not read `$/`."


class ActionOrigin(NamedTuple):
    """Where a repository gets bundlegate from."""

    repository: str  # owner/name on GitHub
    commit: str


UNKNOWN = ActionOrigin("OWNER/bundlegate", "COMMIT")


def workflow(source: ActionOrigin | None) -> str:
    """Write the workflow's text. With no source, it uses the repository's own action."""
    action = f"{source.repository}@{source.commit}" if source else _OWN_ACTION
    template = files(__package__).joinpath("workflow.yml").read_text(encoding="utf-8")
    return template.replace("uses: ACTION", f"uses: {action}")


def hooks(source: ActionOrigin) -> str:
    return (
        "repos:\n"
        f"  - repo: https://github.com/{source.repository}\n"
        f'    rev: "{source.commit}"\n'
        "    hooks:\n"
        "      - id: bundlegate-lint\n"
    )


def draft_setup(home: Path, bundle: Path, given: ActionOrigin | None) -> tuple[Draft, list[str]]:
    """Draft the files for the bundle's repository, and list what its owner has to know."""
    top = _repository_of(bundle.resolve(), home.resolve())
    draft, notes = Draft(home if top == home.resolve() else top), []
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


def _repository_of(bundle: Path, here: Path) -> Path:
    tops = (folder for folder in (bundle, *bundle.parents) if (folder / ".git").exists())
    return next(tops, here if bundle.is_relative_to(here) else bundle)


def _cover(draft: Draft, bundle: Path) -> Iterator[str]:
    """Make a configured root hold the bundle, or the workflow and the hook would skip it."""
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
    """Find the GitHub repository and commit that this bundlegate was installed from."""
    record = json.loads(distribution("bundlegate").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if "dir_info" in record and shutil.which("git"):
        clone = Path(url2pathname(urlsplit(url).path))
        url = run_git("config", "remote.origin.url", folder=clone).text
        # The latest commit that GitHub has.
        commit = run_git("merge-base", "HEAD", "origin/HEAD", folder=clone).text
    on_github = re.search(r"[/@]github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", url)
    return ActionOrigin(on_github[1], commit) if on_github and commit else None
