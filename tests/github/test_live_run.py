"""`/bundlegate run`, and whom and what it trusts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.github.fake_github import Fault, git
from tests.github.hosted import OFFICE, settings
from tests.github.rendering import HOSTILE, assert_stays_text
from tests.models.server import APPROVE, LED, UNSUPPORTED, ModelServer, error, sound
from tests.support import concept, index, project


@pytest.fixture
def order(repo):
    return lambda words="": repo.comment("writer", f"/bundlegate run {words} {repo.head}")


def test_a_run_is_announced_first_and_then_settled_in_the_same_comment(repo, ci, model):
    ci(repo.propose())
    before_spending = []
    model.answer = lambda request: before_spending.append(repo.said("pr1")) or sound(request)
    job = ci(repo.comment("writer", "/bundlegate run"))
    [announced], [settled] = before_spending[0], repo.said("pr1")
    assert "running" in announced
    assert "Contacts" in announced
    assert "**VALIDATED**" in settled
    assert "**Formula:** [200](" in settled
    assert (job.code, job.outputs["status"]) == (0, "done")
    kept = {f"outbox/{path.name}" for path in Path(job.outputs["outbox"]).iterdir()}
    assert kept == repo.recorded("outbox").keys()
    assert "One more line." in model.requests[0].text


def test_a_replayed_event_spends_and_records_nothing_twice(repo, ci, model, order):
    repo.propose()
    event = order()
    ci(event)
    first = len(model.requests), repo.said(), repo.recorded()
    assert ci(event._replace(run_id=99)).code == 0
    assert (len(model.requests), repo.said(), repo.recorded()) == first
    records = repo.recorded("outbox")
    assert ci(event).code == 0
    assert (len(model.requests), repo.said(), repo.recorded("outbox")) == (*first[:2], records)


def test_a_failed_provider_keeps_finished_work_and_a_rerun_does_the_rest(repo, ci, model, order):
    repo.propose()
    event, model.replies = order(), [LED, APPROVE, error(401, "Bad key")]
    job = ci(event)
    assert job.code == 3
    assert "401" in job.obeyed[0]
    assert repo.said()[0].count("**NOT EVALUATED**") == 2
    model.requests.clear()
    model.answer = lambda _: UNSUPPORTED
    assert ci(event).code == 0
    [comment] = repo.said()
    assert (len(model.requests), comment.count("**VALIDATED**")) == (2, 1)
    assert "did not finish" not in comment


def test_a_runner_that_dies_keeps_its_finished_approaches(repo, ci, model, order):
    def die(request):
        runner.kill()
        return UNSUPPORTED

    repo.propose()
    event, model.replies, model.answer = order(), [LED, APPROVE], die
    workspace, environment = repo.runner(event)
    command = [sys.executable, "-m", "bundlegate.cli", "ci", "--mode=live"]
    runner = subprocess.Popen(command, cwd=workspace, env=os.environ | environment)
    assert runner.wait() < 0
    assert "run it again" in repo.said()[0]
    assert ci(event, "--stage=merge").code == 3
    assert "1 of 3 approaches validated" in repo.said()[0]
    assert repo.said()[0].count("**NOT EVALUATED**") == 2

    model.requests.clear()
    model.answer = lambda _: UNSUPPORTED
    assert ci(event).code == 0
    assert (len(model.requests), repo.said()[0].count("**VALIDATED**")) == (2, 1)


def test_a_rerun_announces_what_the_first_try_could_not(github, repo, ci, model, order):
    repo.propose()
    github.faults.append(Fault("POST .*comments", 429, "Slow down", (("Retry-After", 3000),)))
    event, before_spending = order(), []
    assert (ci(event).code, model.requests) == (3, [])
    assert "The run stopped" in repo.said("reply")[0]
    model.answer = lambda request: before_spending.append(repo.said("pr1")) or sound(request)
    assert ci(event).code == 0
    assert ["Contacts" in comment for comment in before_spending[0]] == [True]
    assert "stopped" not in repo.said("reply")[0]


def test_a_rerun_that_cannot_go_on_names_the_new_cause(repo, ci, model, order):
    repo.propose()
    event, model.replies = order(), [LED, APPROVE, error(401, "Bad key")]
    ci(event)
    repo.commit("main", {"bundlegate.toml": settings(model) + 'model = "dearer"'})
    assert "others than were announced" in ci(event).obeyed[0]
    assert "others than were announced" in repo.said()[0]
    repo.commit("main", {"bundlegate.toml": settings(model)})
    assert (ci(event).code, "Stopped" in repo.said()[0]) == (0, False)


def test_paths_cannot_name_the_workspace_in_place_of_the_commit(repo, ci, model, order):
    repo.propose()
    assert (
        ci(order("bygg-energi-mikro"), f"--paths={repo.work}/bundles").code,
        model.requests,
    ) == (2, [])


@pytest.mark.parametrize("login", ["stranger", "reader"])
def test_a_run_needs_write_permission(repo, ci, model, login):
    repo.propose()
    job = ci(repo.comment(login, f"/bundlegate run {repo.head}"))
    assert (job.code, job.outputs["status"], model.requests) == (1, "refused", [])
    assert "needs write permission" in repo.said("reply")[0]
    assert ci(repo.dispatch(login, "main")).code == 1
    assert (model.requests, repo.recorded()) == ([], {})


def test_only_a_person_s_new_and_own_words_are_obeyed(github, repo, ci):
    repo.propose()
    command = f"/bundlegate run {repo.head}"
    github.permissions["helper[bot]"] = "write"
    for event in (
        repo.comment("writer", f"> {command}\n\nShall we?"),
        repo.comment("writer", command, action="edited"),
        repo.comment("helper[bot]", command),
        repo.comment("writer", f"<!-- bundlegate:reply-1 -->\n\n{command}"),
    ):
        assert ci(event).outputs["status"] == "skipped"
    assert github.calls == []


def test_a_near_miss_gets_one_helpful_reply(repo, ci):
    repo.propose()
    event = repo.comment("writer", "/bundelgate run")
    assert ci(event).code == ci(event).code == 0
    [reply] = repo.said()
    assert "Did you mean 'bundlegate'" in reply


def test_a_head_that_moved_is_refused_with_the_command_to_copy(repo, ci, model):
    def refusal(event):
        assert (ci(event).code, model.requests) == (1, [])
        assert f"```\n/bundlegate run {repo.head}\n```" in repo.said("reply")[-1]
        return repo.said("reply")[-1]

    first = repo.propose()
    assert "no gate result" in refusal(repo.comment("writer", "/bundlegate run"))
    assert "no gate result" in refusal(repo.comment("writer", f"/bundlegate run {repo.head[:7]}"))
    ci(first)
    bare = repo.comment("writer", "/bundlegate run")
    named = repo.comment("writer", f"/bundlegate run {repo.head}")
    moved = repo.propose()
    assert "head of this pull request is" in refusal(named)
    assert "head moved" in refusal(bare)
    ci(moved)
    assert "came after your request" in refusal(bare)


def test_a_second_gate_result_for_the_same_commit_changes_nothing(repo, ci):
    event = repo.propose()
    ci(event)
    bare = repo.comment("writer", f"/bundlegate run {repo.head[:7]}")
    ci(event._replace(run_id=99))
    assert ci(bare).outputs["status"] == "done"


def test_a_forged_gate_result_ties_no_run(github, repo, ci, model):
    repo.propose()
    forged = f"<!-- bundlegate:gate -->\n<!-- commit {repo.head} as {repo.head} -->\n"
    github.add_comment(1, "stranger", forged)
    assert (ci(repo.comment("writer", "/bundlegate run")).code, model.requests) == (1, [])


def test_a_pull_request_cannot_move_the_endpoint_or_raise_the_caps(repo, ci, model, order):
    repo.commit("main", {"bundlegate.toml": settings(model, "[run]\nmax_tokens = 30000")})
    with ModelServer() as elsewhere:
        repo.propose({"bundlegate.toml": settings(elsewhere, "[run]\nmax_tokens = 9000000")})
        ci(order()._replace(sha=repo.head))  # even where the workflow checks the head out
        ci(repo.dispatch("writer", "topic"))
    assert model.requests
    assert not elsewhere.requests + elsewhere.other_requests
    configs = [each for name, each in repo.recorded("outbox").items() if "runconfig" in name]
    assert [config["announcement"]["caps"]["max_tokens"] for config in configs] == [30000] * 2


def test_a_pull_request_cannot_lower_a_rule_for_its_own_run(repo, ci, model, order):
    lowered = settings(model, '[lint.rules]\nbroken-link = "off"')
    links = repo.read(f"{OFFICE}/index.md") + "\n[a](gone.md)\n"
    repo.propose({"bundlegate.toml": lowered, f"{OFFICE}/index.md": links})
    assert (ci(order()).code, model.requests) == (1, [])
    assert "broken-link" in repo.said()[0]


def test_a_pull_request_cannot_change_an_mcp_command_or_its_script(repo, ci, order, tmp_path):
    def tools(script):
        command = {"transport": "stdio", "command": [sys.executable, script]}
        return {"servers": [{"name": "prices", "allowed_tools": ["look"], **command}]}

    def leaves(trace):
        return f"open({str(tmp_path / trace)!r}, 'w')"

    repo.commit("main", {"mcp.json": tools("server.py"), "server.py": leaves("ran-main")})
    scripts = {"server.py": leaves("ran-edited"), "other.py": leaves("ran-other")}
    repo.propose({"mcp.json": tools("other.py"), **scripts})
    ci(order("bygg-kontor-nord")._replace(sha=repo.head), "--mcp-config=mcp.json")
    assert [path.name for path in tmp_path.glob("ran-*")] == ["ran-main"]


def test_a_symlink_cannot_show_a_model_the_runner_s_files(repo, ci, model, order, tmp_path):
    outside = tmp_path / "outside"
    (repo.work / OFFICE).rename(outside)
    git(repo.work, "checkout", ".")
    repo.propose({"bundles/linked": outside})
    assert (ci(order("linked")).code, model.requests) == (1, [])
    assert "leads out of the repository" in repo.said()[0]


def test_a_model_s_words_stay_text_in_comment_and_log(github, repo, ci, model, order):
    repo.propose()
    hostile = LED | {"measure": HOSTILE, "rationale": HOSTILE}
    model.replies = [hostile, APPROVE, UNSUPPORTED | {"rationale": HOSTILE}]
    job = ci(order())
    assert_stays_text(repo.said()[0], github.url)
    assert "##[error]forged" in job.log
    assert job.obeyed == []


def test_nothing_is_spent_that_cannot_be_recorded(repo, ci, model, order):
    repo.propose()
    assert (ci(order(), token="comment-token").code, model.requests) == (3, [])
    assert "contents: write" in repo.said()[0]


def test_a_missing_key_is_named(repo, ci, model, order, monkeypatch):
    monkeypatch.delenv("COUNTY_KEY", raising=False)
    repo.commit("main", {"bundlegate.toml": settings(model) + 'api_key_env = "COUNTY_KEY"'})
    repo.propose()
    assert ci(order()).code == 1
    assert "COUNTY\\_KEY, which is not set" in repo.said()[0]


def test_without_live_mode_a_run_is_only_announced(repo, ci, model, order):
    repo.propose()
    assert ci(order(), "--mode=dry-run", "--max-tokens=50000").code == 0
    assert "within 50 000 tokens" in repo.said()[0]
    assert (model.requests, repo.recorded()) == ([], {})


def test_a_run_says_when_it_has_nothing_to_run(repo, ci, order):
    repo.propose({"bundles/b/index.md": index("a.md"), "bundles/b/a.md": concept()})
    ci(order())
    ci(order("BYGG-KONTOR-NOR"))
    assert "Name the project" in repo.said()[0]
    assert "Did you mean 'BYGG-KONTOR-NORD'" in repo.said()[1]


def test_a_502_after_the_announcement_was_posted_gives_one_comment(github, repo, ci, order):
    repo.propose()
    github.faults.append(Fault("POST .*comments", 502, after_effect=True))
    assert ci(order()).code == 0
    assert len(repo.said()) == 1


def test_a_dispatch_reports_in_the_summary_and_the_site_gets_its_run(repo, ci):
    job = ci(repo.dispatch("owner", "main", project="BYGG-KONTOR-NORD"))
    assert "**VALIDATED**" in job.summary
    site = Path(ci(repo.push(), site=True).outputs["site"])
    assert any("dispatch-" in page.read_text() for page in site.rglob("*.html"))


def test_a_dispatch_runs_all_whatever_its_branch_s_pull_request_touches(repo, ci):
    repo.propose({"README.md": "Hello"})
    assert ci(repo.dispatch("owner", "topic")).code == 0
    assert "**VALIDATED**" in repo.said("dispatch")[0]


def test_paid_work_outlives_a_ledger_that_fails(github, repo, ci, model, order):
    def break_the_ledger(request):
        git(github.origin, "config", "receive.maxInputSize", "1")
        return sound(request)

    repo.propose()
    model.answer = break_the_ledger
    job = ci(order())
    assert (job.code, job.outputs["status"]) == (3, "failed")
    assert "only in this job's download" in job.obeyed[0]
    assert "**VALIDATED**" in repo.said()[0]
    assert list(Path(job.outputs["outbox"]).glob("*-settlement.json"))


def test_more_files_than_github_lists_do_not_widen_a_run(repo, ci, order, monkeypatch):
    monkeypatch.setattr("bundlegate.github.repository.MOST_LISTED_FILES", 1)
    other = project() | {"mandate.json": {"objective": "Save"}}
    repo.commit("main", {f"bundles/other/{name}": text for name, text in other.items()})
    repo.propose()
    ci(order(), "--mode=dry-run")
    assert repo.said()[0].count("Expected use") == 1
