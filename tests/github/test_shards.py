"""`plan`, and a live run shared over a job matrix."""

import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.app.shards import balanced, token_shares
from tests.github.fake_github import git
from tests.github.hosted import OFFICE, settings


@pytest.fixture
def five_projects(repo):
    mandate = json.loads(repo.read(f"{OFFICE}/mandate.json"))
    mandate |= {"allow_own_proposals": False, "approaches": mandate["approaches"][:1]}
    mandate["approaches"][0].pop("bundle_id", None)
    files = {path.name: path.read_text() for path in (repo.work / OFFICE).iterdir()}
    files["mandate.json"] = json.dumps(mandate)
    repo.propose(
        {
            f"bundles/b{n}/{name}": re.sub("BYGG-KONTOR-NORD|bygg-energi-mikro", f"b{n}", content)
            for n in range(5)
            for name, content in files.items()
        }
    )
    return lambda: repo.comment("writer", f"/bundlegate run {repo.head}")


def test_four_shards_give_what_one_job_gives_and_a_lost_one_shows(
    repo, ci, five_projects, slow_clock
):
    alone = ci(five_projects())
    event = five_projects()
    jobs = json.loads(ci(event, "--stage=plan", "--shards=4").outputs["matrix"])["include"]
    assert [job["shard"] for job in jobs] == [1, 2, 3, 4]
    assert sum(job["max_tokens"] for job in jobs) == 100_000
    repo.propose()  # the plan holds the commit, so a push meanwhile changes nothing
    for shard in (4, 2, 1):
        assert ci(event, "--stage=run", f"--shard={shard}").code == 0

    short = ci(event, "--stage=merge")
    assert short.code == 3
    assert "**NOT EVALUATED** | shard 3 of 4 left no settlement" in repo.said()[1]
    assert "4 of 5 approaches validated" in repo.said()[1]

    ci(event, "--stage=run", "--shard=3")
    merged = ci(event, "--stage=merge")
    assert (merged.code, merged.outputs["validated"]) == (0, alone.outputs["validated"])
    first, second = (re.sub(r"pr1-\d+", "", comment) for comment in repo.said())
    assert first == second


def test_a_shard_runs_only_what_was_planned_and_announced(repo, ci, model):
    repo.propose()
    event = repo.comment("writer", f"/bundlegate run {repo.head}")
    assert "no plan" in ci(event, "--stage=run", "--shard=1").summary
    ci(event, "--stage=plan")
    repo.commit("main", {"bundlegate.toml": settings(model) + 'model = "dearer"'})
    assert "others than were announced" in ci(event, "--stage=run", "--shard=1").obeyed[0]
    assert not model.requests


def test_plan_prints_a_matrix_and_names_what_it_leaves_out(cli, examples):
    result = cli("plan", "--shards", 2, "--max-tokens", 90_000)
    jobs = result.json["include"]
    assert (result.code, len(jobs), sum(len(job["paths"]) for job in jobs)) == (0, 2, 3)
    assert 89_990 < sum(job["max_tokens"] for job in jobs) <= 90_000
    assert "tunnel-2027 is left out: it has no number files" in result.err

    for command in (("init",), ("add", "."), ("commit", "-m", "All")):
        git(".", *command)
    shutil.copy(Path(OFFICE, "project.md"), Path(OFFICE, "unlinked.md"))
    result = cli("plan", "--shards", 2, "--base", "HEAD")
    assert (result.code, result.json) == (1, {"include": []})
    assert "touches 1 of 5" in result.err


@given(st.lists(st.integers(1, 10**6), min_size=1), st.integers(1, 9), st.integers(1, 10**7))
def test_shards_are_balanced_and_their_shares_fit_the_cap(sizes, shards, cap):
    chosen = balanced(sizes, shards)
    loads = [sum(s for s, c in zip(sizes, chosen, strict=True) if c == n) for n in set(chosen)]
    assert set(chosen) == set(range(1, min(shards, len(sizes)) + 1))
    assert max(loads) - min(loads) <= max(sizes)
    assert cap - len(sizes) < sum(token_shares(cap, sizes)) <= cap
