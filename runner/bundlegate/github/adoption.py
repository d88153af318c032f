"""The workflow and the hook that a repository adopts bundlegate with, this one included."""

from importlib.resources import files
from typing import NamedTuple

WORKFLOW = ".github/workflows/bundlegate.yml"
HOOKS = ".pre-commit-config.yaml"

_OWN_ACTION = "./ # zizmor: ignore[self-repository] act and actionlint do not read `$/`."


class ActionOrigin(NamedTuple):
    """Where a repository gets bundlegate from."""

    repository: str  # owner/name on GitHub
    commit: str


def workflow(source: ActionOrigin | None) -> str:
    """With no source, the action is the repository's own."""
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
