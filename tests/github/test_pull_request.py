"""`ci` on a pull request and on a push."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from bundlegate.github.repository_setup import WORKFLOW, workflow
from tests.github.fake_github import Fault, git
from tests.github.hosted import OFFICE, settings
from tests.github.rendering import HOSTILE, assert_stays_text
from tests.support import concept, index, project, write_files

BROKEN = {f"{OFFICE}/index.md": index("project.md", "gone.md")}


def bundles(*names):
    files = {"index.md": index("a.md"), "a.md": concept()}
    return {f"bundles/{name}/{path}": text for name in names for path, text in files.items()}


def test_a_broken_link_fails_and_its_fix_updates_the_same_comment(repo, ci, model):
    whole = repo.read(f"{OFFICE}/index.md")
    job = ci(repo.propose(BROKEN))
    assert (job.code, job.outputs["status"]) == (1, "failed")
    assert any(line.startswith(f"::error file={OFFICE}/index.md,line=4,") for line in job.obeyed)
    [comment] = repo.said()
    assert "do not merge yet" in comment
    assert f"{OFFICE}/index.md?plain=1#L4" in comment
    assert "broken-link" in Path(job.outputs["sarif"]).read_text()

    job = ci(repo.propose({f"{OFFICE}/index.md": whole + "\nNew.\n"}), site=True)
    [comment] = repo.said()
    assert (job.code, job.outputs["errors"], job.outputs["validated"]) == (0, "0", "1")
    assert "may merge" in comment
    assert f"/bundlegate run {repo.head}" in comment
    assert Path(job.outputs["site"], "index.html").exists()
    assert Path(job.outputs["artefacts"], "bygg-energi-mikro.zip").exists()
    assert not model.requests + model.other_requests


def test_one_file_among_fifty_bundles_costs_one_bundle_and_four_calls(github, repo, ci):
    repo.commit("main", bundles(*(f"b{n}" for n in range(49))))
    job = ci(repo.propose(), depth=1)
    assert "touches 1 of 50" in job.summary
    assert len(list(Path(job.outputs["artefacts"]).glob("*.zip"))) == 1
    assert len(github.calls) == 4


SET = {
    "bundle.txt": "name: a\nbundle_id: a\n",
    "mandate.json": {"objective": "Save"},
}
COPY = concept(derived_from="{path: templates/t.md, sha256: ab}")


@pytest.mark.parametrize(
    ("change", "touched"),
    [
        ({"bundles/a/a.md": concept("New.")}, 3),  # and the two sets that name it
        ({"bundles/b/nested/mandate.json": {"objective": "More"}}, 1),
        ({"bundles/c/index.md": "---\nbundle_id: b\n---\n" + index("a.md")}, 2),
        ({"templates/t.md": "Changed."}, 1),
        ({"bundlegate.toml": ""}, 6),
        ({"bundles/a": None}, 5),
    ],
)
def test_whatever_a_change_can_break_is_checked(repo, ci, change, touched):
    sets = {f"{f}/{name}": SET[name] for f in ("contexts/s", "bundles/b/nested") for name in SET}
    repo.commit("main", bundles("a", "b", "c") | sets | {"bundles/c/a.md": COPY})
    assert f"touches {touched} of" in ci(repo.propose(change), "--mode=lint").summary


def test_a_set_that_takes_a_folder_from_its_bundle_shows_the_verdict_it_hides(repo, ci):
    verdict = concept(type="verdict", decision="rejected", description="No")
    repo.commit("main", bundles("a", "c") | {"bundles/c/sub/v.md": verdict})
    job = ci(repo.propose({f"bundles/c/sub/{name}": SET[name] for name in SET}), "--mode=lint")
    assert "the verdict sub/v.md was removed" in job.summary


def test_a_set_may_name_a_bundle_outside_the_repository(repo, ci, monkeypatch, tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("outside"), bundles("a")) / "bundles"
    monkeypatch.setenv("BUNDLEGATE_BUNDLE_ROOT", str(root))
    repo.commit("main", {f"contexts/s/{name}": SET[name] for name in SET})
    job = ci(repo.propose({"contexts/s/README.md": "Hello"}), "--mode=lint")
    assert (job.code, "is not kept in this repository" in job.summary) == (0, True)


def test_a_change_that_touches_no_bundle_only_updates_an_earlier_comment(repo, ci):
    whole = repo.read(f"{OFFICE}/index.md")
    job = ci(repo.propose({"README.md": "Hello"}))
    assert (job.code, job.outputs["status"], repo.said()) == (0, "skipped", [])
    ci(repo.propose(BROKEN))
    ci(repo.propose({f"{OFFICE}/index.md": whole}))
    assert "nothing to check" in repo.said()[0]


def test_a_gate_that_cannot_start_withdraws_its_earlier_answer(repo, ci):
    ci(repo.propose())
    job = ci(repo.propose({"bundlegate.toml": "rots = []"}))
    [comment] = repo.said()
    assert job.code == 1
    assert "could not check" in comment
    assert "Did you mean 'roots'" in comment


def test_the_comment_says_when_no_workflow_would_hear_a_reply(repo, ci):
    ci(repo.propose())
    assert "No workflow here listens" in repo.said()[0]
    repo.commit("main", {WORKFLOW: workflow(None)})
    ci(repo.propose())
    assert "No workflow here listens" not in repo.said()[0]
    assert f"At {repo.head[:7]}:" in repo.said()[0]


def test_pending_proposals_keep_their_order_and_a_long_list_folds(repo, ci, slow_clock):
    approach = {"label": "Lamps", "affected_codes": ["EL"], "claimed_saving_nok": 5}
    files = {}
    for n in range(9):
        mandate = {"objective": "Save", "approaches": [approach | {"id": f"a{n}"}]}
        files |= {
            f"bundles/b{n}/{k}": v for k, v in (project() | {"mandate.json": mandate}).items()
        }
    ci(repo.propose(files))
    pending = repo.said()[0].partition("9 of 9 proposals wait")[2]
    shown, folded, _ = re.split(r"(\d) more", pending)
    assert re.findall(r"(?<=, )a\d", pending) == [f"a{n}" for n in range(9)]
    assert shown.count("/verdict") + int(folded) == 9


def test_a_lowered_rule_is_shown(repo, ci, model):
    lowered = settings(model, '[lint.rules]\nbroken-link = "off"')
    ci(repo.propose({"bundlegate.toml": lowered}))
    assert "broken-link is lowered from error to off" in repo.said()[0]
    assert "uses the default branch's settings" in repo.said()[0]


def test_what_fails_the_check_can_be_chosen(repo, ci):
    stale = concept(stale_after="2001-01-01")
    event = repo.propose(bundles("a") | {"bundles/a/a.md": stale})
    assert [ci(event, f"--fail-on={what}").code for what in ("error", "warning")] == [0, 1]
    job = ci(repo.propose(BROKEN), "--fail-on=never")
    assert (job.code, job.outputs["status"]) == (0, "failed")


def test_a_read_only_token_still_gives_summary_and_annotations(repo, ci):
    job = ci(repo.propose(BROKEN), token="read-only-token")
    assert (job.code, repo.said()) == (1, [])
    assert "broken-link" in job.summary
    assert "There is no comment, because" in job.summary
    assert any("title=broken-link" in line for line in job.obeyed)
    assert ci(repo.propose(), "--fail-on=never", token="read-only-token").code == 0


def test_an_outage_is_named_and_loses_no_finding(github, repo, ci):
    github.faults.append(Fault("POST .*comments", 429, "Slow down", (("Retry-After", 3000),)))
    job = ci(repo.propose(BROKEN), "--fail-on=never")
    assert job.code == 3
    assert "rate limit" in job.obeyed[0]
    assert "broken-link" in job.summary


def test_a_late_check_of_an_older_commit_leaves_the_comment_alone(repo, ci):
    older, newer = repo.propose(), repo.propose(BROKEN)
    ci(newer)
    ci(older)
    assert "do not merge yet" in repo.said()[0]


def test_ten_thousand_findings_fit_a_comment_and_are_all_kept(repo, ci):
    links = index("a.md", *(f"gone-{'å' * 40}-{n}.md" for n in range(10_000)))
    job = ci(repo.propose(bundles("a") | {"bundles/a/index.md": links}))
    assert "30 of 10000" in repo.said()[0]
    assert len(json.loads(Path(job.outputs["sarif"]).read_text())["runs"][0]["results"]) == 10_000
    assert job.outputs["warnings"] == "10000"


def test_a_comment_that_is_too_long_drops_whole_blocks_and_says_so(repo, ci):
    approaches = [{"id": f"a{n}", "label": "å" * 500} for n in range(30)]
    files = project() | {"mandate.json": {"objective": "Save", "approaches": approaches}}
    ci(repo.propose({f"bundles/b{n}/{name}": files[name] for n in range(3) for name in files}))
    [comment] = repo.said()
    assert "blocks are left out" in comment
    assert f"/bundlegate run {repo.head}" in comment
    assert comment.count("<details") == comment.count("</details>")


def test_a_bundle_s_words_stay_text_in_comment_and_log(github, repo, ci):
    mandate = {"objective": HOSTILE, "approaches": [{"id": "a", "label": HOSTILE}]}
    titled = concept(title=json.dumps(HOSTILE), type=json.dumps(HOSTILE))
    files = {f"{OFFICE}/mandate.json": mandate, "bundles/b/index.md": index("x.md")}
    job = ci(repo.propose(files | {"bundles/b/x.md": titled, "bundles/b/::error::@a.md": titled}))
    assert_stays_text(repo.said()[0], github.url)
    assert "##[error]forged" in job.log
    assert all(line.startswith(("::error file=", "::warning file=")) for line in job.obeyed)


def test_the_download_holds_no_name_that_github_refuses(repo, ci):
    files = {"bundles/b/index.md": index("./Møte:mai.md"), "bundles/b/Møte:mai.md": concept()}
    event = repo.propose(files)
    paths = {Path(p).name: p for p in ci(event, site=True).outputs["download"].splitlines()}
    assert paths.keys() == {"findings.sarif", "artefacts", "outbox", "site.zip"}
    assert "b/Møte:mai.html" in ZipFile(paths["site.zip"]).namelist()
    linted = ci(event, "--mode=lint").outputs
    assert linted["download"] == linted["sarif"]


def test_events_that_give_a_fork_secrets_are_refused(repo, ci):
    job = ci(repo.propose()._replace(name="pull_request_target"))
    assert (job.code, repo.said()) == (2, [])


def test_a_workspace_that_holds_another_commit_is_refused(github, repo, ci):
    job = ci(repo.propose(BROKEN)._replace(sha=git(github.origin, "rev-parse", "main")))
    assert job.code == 1
    assert "not this pull request" in job.summary


def test_outside_a_workflow_it_says_what_to_use(cli, monkeypatch):
    monkeypatch.delenv("GITHUB_EVENT_NAME", raising=False)
    assert "Here, use `gate`" in cli("ci").err
    assert cli("ci", "--shard=2").err == "`shard` and `stage: run` go together\n"


def test_a_pull_requests_own_ledger_files_are_shown_and_count_for_nothing(cli, repo, ci):
    cli("gate", repo.work / OFFICE, "--no-site")
    waiting = cli("gate", repo.work / OFFICE, "--no-site", "--format", "json").json["pending"]
    for each in waiting:
        cli("verdict", each["verdict_id"], "adjust", "--rate=200%", "--by=x", "--reason=Mine")
    given = {path.as_posix(): path.read_text() for path in Path("ledger/inbox").glob("*.json")}
    job = ci(repo.propose(given))
    [comment] = repo.said()
    assert f"Review first: {len(waiting)} changed ledger file" in comment
    assert job.outputs["pending"] == str(len(waiting))
    assert "Mine" not in comment
