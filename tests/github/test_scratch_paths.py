"""Comments and records name files from the repository's root, and no folder of the runner's."""

import errno

import pytest

from bundlegate.git.ledger_branch import BRANCH
from tests.github.hosted import OFFICE
from tests.support import project


def assert_no_scratch_path(repo, *jobs):
    records = repo.recorded("outbox") | repo.recorded("requests")
    texts = (*repo.said(), *map(str, records.values()), *(job.summary for job in jobs))
    assert not [text for text in texts if "/job-" in text]


@pytest.mark.parametrize(
    "command", [None, "/bundlegate run {head}", "/bundlegate promote abcdef12"]
)
def test_a_damaged_ledger_file_is_named_by_its_branch(repo, ci, command):
    event = repo.propose()
    repo.commit(BRANCH, {"inbox/abcdef12.json": "{}"})
    job = ci(repo.comment("writer", command.format(head=repo.head)) if command else event)
    assert job.code == 1
    assert f"{BRANCH}:inbox/abcdef12.json" in repo.said()[-1].replace("\u2060", "")
    assert_no_scratch_path(repo, job)


def test_a_run_that_cannot_start_names_no_checkout(repo, ci):
    repo.propose({f"{OFFICE}/mandate.json": "{", f"{OFFICE}/inner/index.md": "# Inner\n"})
    job = ci(repo.comment("writer", f"/bundlegate run {repo.head}"))
    assert f"{OFFICE}/mandate.json" in repo.said("pr1")[0]
    assert_no_scratch_path(repo, job)


def test_a_file_that_cannot_be_written_leaves_no_may_merge_standing(repo, ci, monkeypatch):
    def full_disk(path, _):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    ci(repo.propose())
    assert "may merge" in repo.said()[0]
    monkeypatch.setattr("bundlegate.app.gate.write_text", full_disk)
    job = ci(repo.propose({f"bundles/p/{name}": text for name, text in project().items()}))
    [comment] = repo.said()
    assert job.code == 1
    assert "could not check this commit" in comment
    assert "No space left on device" in comment
    assert_no_scratch_path(repo, job)
