"""`/verdict` and `/bundlegate promote`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.github.fake_github import Fault, git
from tests.github.hosted import OFFICE, settings
from tests.github.rendering import HOSTILE, assert_stays_text
from tests.models.server import LED
from tests.support import project, write_files

ROUTES = '[experts]\n"ENERGI-" = "Energy-Adviser"\n"VEG-" = "road-adviser"'


def waiting(comment):
    return re.findall(r"/verdict (\w+) approve", comment)


@pytest.fixture
def stated(repo, ci):
    """The ids of the gate's two proposals: the validated one first."""

    def ids(files=None):
        ci(repo.propose(files))
        rows = [row for row in repo.said("gate")[0].splitlines() if waiting(row)]
        return [waiting(row)[0] for row in sorted(rows, key=lambda row: "REJECTED" in row)]

    return ids


def test_a_verdict_is_recorded_once_shown_and_learnt_from(repo, ci, model, stated):
    stated()
    job = ci(repo.comment("writer", "/bundlegate run"))
    first, *others = waiting(repo.said("pr1")[0])
    assert job.outputs["pending"] == str(1 + len(others))

    asked_before = repo.comment("writer", "/bundlegate run")
    event = repo.comment("writer", f"/VERDICT {first[:6]} adjust 81 % Kortere brukstid")
    assert ci(event).code == ci(event).code == 0
    [verdict], [reply] = repo.recorded("inbox").values(), repo.said("reply")
    assert (verdict["realization_rate"], verdict["by"]) == (0.81, "writer")
    assert "24 300 NOK a year is expected" in reply
    assert waiting(repo.said("pr1")[0]) == others
    for comment in (*repo.said("pr1"), *repo.said("gate")):
        assert "Kortere brukstid" in comment

    model.requests.clear()
    assert ci(asked_before).code == 0  # editing the gate's comment did not make its result newer
    assert "Kortere brukstid" in model.requests[0].text


def test_a_dispute_is_in_both_comments_until_it_is_overruled(repo, ci, stated):
    stated()
    ci(repo.comment("writer", "/bundlegate run"))
    first, *_ = waiting(repo.said("pr1")[0])
    ci(repo.comment("writer", f"/verdict {first} reject The lamps are rented"))
    ci(repo.comment("owner", f"/verdict {first} adjust 0,5 Half are ours"))
    for comment in (*repo.said("pr1"), *repo.said("gate"), repo.said("reply")[-1]):
        for words in ("disputed", "The lamps are rented", "Half are ours"):
            assert words in comment
    ci(repo.comment("owner", f"/verdict {first} adjust 0,5 overrule We bought them"))
    for comment in (*repo.said("pr1"), *repo.said("gate")):
        assert "15 000 NOK expected (expert)" in comment
        assert "disputed" not in comment


def test_a_comment_replaces_an_answer_from_a_fast_clock_but_not_a_newer_comment(repo, ci, stated):
    good, _ = stated()
    late = repo.comment("writer", f"/verdict {good} approve")
    ci(repo.comment("writer", f"/verdict {good} reject No"))
    ci(late)
    assert "**Rejected:**" in repo.said("gate")[0]

    [first, *_] = repo.recorded("inbox").values()
    ahead = {"given_at": "2999-01-01T00:00:00Z", "origin": "form", "replaces": []}
    ledger = repo.folder / "clone"
    git(repo.folder, "clone", "--quiet", "--branch=bundlegate-ledger", repo.github.origin, ledger)
    write_files(ledger, {"inbox/form.json": first | ahead})
    git(ledger, "add", "--all")
    git(ledger, "commit", "--quiet", "-m", "Add an answer from the form")
    git(ledger, "push", "--quiet")
    ci(repo.comment("writer", f"/verdict {good} adjust 0,5"))
    assert "15 000 NOK expected (expert)" in repo.said("gate")[0]


def test_several_verdicts_in_one_comment_each_get_an_answer(repo, ci, stated):
    good, bad = stated()
    lines = (f"{good} reject No", f"{good} approve", f"{bad} adjust 81", "0000 approve")
    job = ci(repo.comment("writer", "\n".join(f"/verdict {line}" for line in lines)))
    [reply] = repo.said("reply")
    assert (job.code, reply.count("✅"), reply.count("❌")) == (1, 2, 2)
    assert "'81' is not a rate" in reply
    assert waiting(repo.said("gate")[0]) == [bad]
    ci(repo.propose())
    assert waiting(repo.said("gate")[0]) == [bad]
    assert "approved by writer" in repo.said("gate")[0]


@pytest.mark.parametrize(
    ("routes", "allowed", "refused"),
    [
        (ROUTES, "energy-adviser", ("stranger", "road-adviser", "owner")),
        ('[experts]\n"VEG-" = "road-adviser"', "road-adviser", ("stranger", "reader")),
    ],
    ids=["routed", "unrouted"],
)
def test_who_may_give_a_verdict(repo, ci, model, stated, routes, allowed, refused):
    repo.commit("main", {"bundlegate.toml": settings(model, routes)})
    verdict_id, _ = stated({"bundlegate.toml": settings(model, '[experts]\n"E" = "stranger"')})
    for login in refused:
        assert ci(repo.comment(login, f"/verdict {verdict_id} approve")).code == 1
    assert repo.recorded() == {}
    assert ci(repo.comment(allowed, f"/verdict {verdict_id} approve")).code == 0
    assert ci(repo.comment(allowed, f"/bundlegate promote {verdict_id}")).code == 1
    assert len(repo.recorded()) == len(repo.github.pulls) == 1


def test_ten_verdicts_at_once(repo, stated):
    approaches = [
        {"id": f"a{n}", "label": "Lamps", "affected_codes": ["EL"], "claimed_saving_nok": n + 1}
        for n in range(10)
    ]
    files = project() | {"mandate.json": {"objective": "Save", "approaches": approaches}}
    ids = stated({f"bundles/b/{name}": content for name, content in files.items()})
    runners = [repo.runner(repo.comment("writer", f"/verdict {each} approve")) for each in ids]
    command = [sys.executable, "-m", "bundlegate.cli", "ci"]
    jobs = [subprocess.Popen(command, cwd=cwd, env=os.environ | env) for cwd, env in runners]
    assert [job.wait() for job in jobs] == [0] * 10
    assert sorted(each["verdict_id"] for each in repo.recorded("inbox").values()) == sorted(ids)
    assert len(repo.said("reply")) == 10
    assert waiting(repo.said("gate")[0]) == []
    assert "10 approved" in repo.said("gate")[0]


def test_a_verdict_that_was_not_stored_is_not_acknowledged(repo, ci, stated):
    event = repo.comment("writer", f"/verdict {stated()[0]} approve")
    assert ci(event, token="comment-token").code == 3
    assert "Recorded" not in repo.said("reply")[0]
    assert ci(event).code == 0
    assert ["Recorded" in reply for reply in repo.said("reply")] == [True]


def test_a_promotion_opens_one_pull_request_that_lints_clean(github, repo, ci, cli, stated):
    verdict_id, _ = stated()
    reason = " ".join(HOSTILE.split())
    ci(repo.comment("writer", f"/verdict {verdict_id} adjust 0,81 {reason}"))
    github.faults.append(Fault("POST .*pulls", 502, after_effect=True))
    event = repo.comment("writer", f"/bundlegate promote {verdict_id}")
    assert ci(event).code == ci(event).code == 0
    [_, pull] = github.pulls.values()
    assert "#2 adds" in repo.said("reply")[1]
    assert_stays_text(repo.said("reply")[0], github.url)
    assert_stays_text(repo.said("gate")[0], github.url)
    assert_stays_text(pull["body"].replace("#1.", ""), github.url)
    changed = git(github.origin, "diff", "--name-only", pull["base"], pull["head"]).split()
    assert changed == [f"{OFFICE}/index.md", f"{OFFICE}/verdict-{verdict_id}.md"]
    git(".", "clone", "--quiet", "--branch", pull["head"], github.origin, "promoted")
    assert cli("lint", "promoted/bundles", "--strict").code == 0

    site = Path(ci(repo.push(), site=True).outputs["site"])
    assert any("everyone" in page.read_text() for page in site.rglob("*.html"))


def test_a_verdict_on_a_new_bundle_is_promoted_into_its_pull_request(github, repo, ci, stated):
    approach = {"id": "a", "label": "Lamps", "affected_codes": ["EL"], "claimed_saving_nok": 5}
    files = project() | {
        "mandate.json": json.dumps({"objective": "Save", "approaches": [approach]})
    }
    [verdict_id] = stated({f"bundles/b/{name}": content for name, content in files.items()})
    ci(repo.comment("writer", f"/verdict {verdict_id} reject No\n/bundlegate promote {verdict_id}"))
    assert "only an approval can be promoted" in repo.said("reply")[0]
    ci(repo.comment("writer", f"/verdict {verdict_id} approve\n/bundlegate promote {verdict_id}"))
    assert github.pulls[2]["base"] == "topic"
    assert " NOK a year)" in github.pulls[2]["body"].replace("\\", "")


def test_a_pull_request_s_site_has_the_ledger_s_records_on_its_bundles(repo, ci, stated):
    def site_after(files):
        site = Path(ci(repo.propose(files), site=True).outputs["site"])
        return " ".join(page.read_text() for page in site.rglob("*.html"))

    original = {f"{OFFICE}/project.md": repo.read(f"{OFFICE}/project.md")}
    stated()
    ci(repo.comment("writer", "/bundlegate run"))
    ci(repo.comment("writer", f"/verdict {waiting(repo.said('pr1')[0])[-1]} reject Feil brukstid"))
    on_the_office = site_after(None)
    elsewhere = site_after(original | {f"bundles/b/{n}": text for n, text in project().items()})
    for words in (LED["rationale"], "Feil brukstid"):
        assert (words in on_the_office, words in elsewhere) == (True, False)


def test_a_verdict_can_come_after_github_has_dropped_the_trial_merge(github, repo, ci, stated):
    verdict_id, _ = stated()
    git(github.origin, "update-ref", "-d", "refs/pull/1/merge")
    git(github.origin, "gc", "--quiet", "--prune=now")
    assert ci(repo.comment("writer", f"/verdict {verdict_id} approve")).code == 0
    assert verdict_id not in waiting(repo.said("gate")[0])
