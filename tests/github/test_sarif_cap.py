"""GitHub refuses a SARIF file with too many results."""

import json
from pathlib import Path

from tests.support import concept, index, project

FILES = project() | {
    "index.md": index("project.md", "a.md", "z.md"),
    "a.md": concept("[[x]] [[y]] [[w]]\n"),
}


def test_errors_are_kept_first_and_the_cut_is_said(repo, ci, cli, monkeypatch):
    monkeypatch.setattr("bundlegate.report.sarif.MOST_RESULTS", 2)
    files = FILES | {"z.md": concept("[Gone](gone.md)\n")}
    job = ci(repo.propose({f"bundles/b/{name}": text for name, text in files.items()}))
    [run] = json.loads(Path(job.outputs["sarif"]).read_text())["runs"]
    assert [result["level"] for result in run["results"]] == ["error", "warning"]
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert "holds 2 of 4 findings" in note["message"]["text"]
    assert f"::warning title=bundlegate::{note['message']['text']}" in job.obeyed
    assert "holds 2 of 4" in cli("lint", repo.work / "bundles/b", "--format", "sarif").err
