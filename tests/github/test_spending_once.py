"""One request is paid for once: by rival workflows, by twin jobs, and across kills."""

import re
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from bundlegate.base.phrases import format_whole
from bundlegate.git.clone import Clone
from bundlegate.git.ledger_branch import LedgerBranch
from bundlegate.github.api import Api
from tests.github.fake_github import git
from tests.github.hosted import OFFICE
from tests.models.server import LED, REJECT, Completion


@pytest.fixture
def order(repo):
    repo.propose()
    return lambda: repo.comment("writer", f"/bundlegate run {repo.head}")


def paid(model):
    """The calls since the last look."""
    calls = len(model.requests)
    model.requests.clear()
    return calls


ONE_RUN = 6  # a proposal and a check for each of three approaches


@pytest.mark.parametrize("same_workflow", [False, True])
def test_one_job_and_shards_do_not_both_run_a_request(repo, ci, model, order, same_workflow):
    def heard_twice():
        event = order()
        return event, event if same_workflow else event._replace(run_id=event.run_id + 1000)

    event, again = heard_twice()
    ci(event, "--stage=plan", attempt=1)
    job = ci(again, attempt=1)
    assert (job.code, job.outputs["status"], paid(model)) == (0, "skipped", 0)
    assert job.summary.endswith(f"/actions/runs/{event.run_id}")
    ci(event, "--stage=run", "--shard=1", attempt=1)
    assert paid(model) == ONE_RUN

    event, again = heard_twice()
    ci(event, attempt=1)
    assert "matrix" not in ci(again, "--stage=plan", attempt=1).outputs
    assert paid(model) == ONE_RUN


@pytest.mark.parametrize("other_workflow", [0, 1000], ids=["twin jobs", "two workflows"])
def test_of_two_jobs_that_both_find_no_record_one_spends(
    repo, ci, model, order, monkeypatch, other_workflow
):
    event = order()
    ci(event, attempt=1)
    assert paid(model) == ONE_RUN
    before, pulls, pull = (repo.said(), repo.recorded()), count(), LedgerBranch.pull
    monkeypatch.setattr(
        LedgerBranch, "pull", lambda self: next(pulls) and pull(self)
    )  # looked too early
    job = ci(event._replace(run_id=event.run_id + other_workflow), "--max-tokens=70000", attempt=1)
    assert (job.outputs["status"], paid(model)) == ("skipped", 0)
    assert (repo.said(), repo.recorded()) == before


class Killed(BaseException):
    pass


@pytest.fixture
def killed(ci, monkeypatch):
    """Runs a job that dies after its nth write to GitHub. Says whether it got that far."""

    def run(event, writes, *options, **runner):
        made = []

        def mortal(write):
            def attempt(*arguments):
                answer = write(*arguments) if len(made) < writes else None
                made.append(write)
                if len(made) >= writes:
                    raise Killed
                return answer

            return attempt

        with monkeypatch.context() as patch, suppress(Killed):
            for owner, name in ((Clone, "push"), (Api, "post"), (Api, "patch")):
                patch.setattr(owner, name, mortal(getattr(owner, name)))
            ci(event, *options, **runner)
        return len(made) >= writes

    return run


def test_a_run_that_is_killed_after_any_write_ends_the_same(repo, ci, model, order, killed):
    led = {"id": "led", "label": "LED", "affected_codes": ["ENERGI-TOTAL-EL"]}
    mandate = {"objective": "Save", "approaches": [led], "allow_own_proposals": False}
    repo.propose({f"{OFFICE}/mandate.json": mandate})
    for writes in count(1):
        if not killed(event := order(), writes):
            break
        assert ci(event).code == 0, writes
        assert paid(model) == 2, writes
    comments = repo.said("pr1")
    assert len(comments) == writes > 6
    assert len({re.search(r"## .*", comment)[0] for comment in comments}) == 1


def test_a_verdict_that_is_killed_after_any_write_is_recorded_once(repo, ci, killed):
    ci(repo.propose())
    verdict_id = re.search(r"/verdict (\w+)", repo.said("gate")[0])[1]
    for writes in count(1):
        event = repo.comment("writer", f"/verdict {verdict_id} reject Reason {writes}")
        was_killed = killed(event, writes)
        assert ci(event).code == 0
        assert len(repo.recorded("inbox")) == len(repo.said("reply")) == writes
        assert f"Reason {writes}" in repo.said("gate")[0]
        if not was_killed:
            break
    assert writes == 4


def test_tries_that_never_finish_an_approach_still_share_one_cap(repo, ci, model, order, killed):
    model.answer = lambda request: REJECT if request.role == "checker" else LED
    event, caps = order(), ("--max-tokens=30000", "--max-rounds=50")
    assert killed(event, 8, *caps)
    assert not any("outcome" in name for name in repo.recorded("outbox"))
    assert model.billed > 6000
    ci(event, *caps)
    assert model.billed <= 30000


@pytest.mark.parametrize("writes", [6, 8])
def test_the_tokens_of_a_killed_job_are_stated_as_a_true_bound(
    repo, ci, model, order, killed, writes
):
    event = order()
    assert killed(event, writes, "--max-tokens=40000")
    assert model.billed
    ci(event, "--max-tokens=40000")
    least = re.search(r"It used at least ([\d ]+);", repo.said("pr1")[-1])[1].replace(" ", "")
    assert model.billed / 2 < int(least) <= model.billed


def test_the_tokens_of_a_whole_job_are_exact_unless_a_call_has_no_count(repo, ci, model, order):
    ci(order())
    assert f"It used {format_whole(model.billed)}." in repo.said("pr1")[-1]
    model.replies = [Completion(LED, usage=None)]
    ci(order())
    assert "It used at most " in repo.said("pr1")[-1]


def test_a_call_by_hand_needs_no_try_or_temporary_folder(
    ci, model, order, killed, monkeypatch, tmp_path_factory
):
    temp = tmp_path_factory.mktemp("temp")
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    event, unset = order(), ("GITHUB_RUN_ATTEMPT", "RUNNER_TEMP")
    assert killed(event, 4, without=unset)
    job = ci(event, without=unset)
    assert (job.outputs["status"], paid(model)) == ("done", ONE_RUN)
    assert list(Path(job.outputs["outbox"]).glob("*-settlement.json"))
    assert not list(temp.rglob(".git"))  # no clone is left behind

    ci(event := order(), "--stage=plan", without=unset)
    ci(event, "--stage=run", "--shard=1", without=(*unset, "GITHUB_RUN_ID"))
    assert paid(model) == ONE_RUN


def test_a_request_that_was_recorded_with_no_claim_is_finished(github, ci, model, order, killed):
    assert killed(event := order(), 5)
    git(".", "clone", "--quiet", "--branch", "bundlegate-ledger", github.origin, "ledger")
    git("ledger", "rm", "-r", "--quiet", "requests/claims")
    git("ledger", "commit", "--quiet", "-m", "Keep only the plan and the records")
    git("ledger", "push", "--quiet")
    assert (ci(event).outputs["status"], paid(model)) == ("done", ONE_RUN)
