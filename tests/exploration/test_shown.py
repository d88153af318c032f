"""Scores on the site and in a live run's comment."""

import json
from pathlib import Path

import pytest

from bundlegate.base.phrases import format_whole
from tests.exploration.test_score import CAREFUL, DECLINE, INVENT, INVENTIVE, SET
from tests.github.conftest import ci, github, model, repo  # noqa: F401
from tests.github.hosted import settings
from tests.github.rendering import HOSTILE, assert_stays_text
from tests.models.server import APPROVE
from tests.support import EXAMPLES, project, write_files


@pytest.mark.parametrize(
    ("language", "marks"), [("en", "cited: 8 of 8"), ("nb", "henvisninger: 8 av 8")]
)
def test_the_run_and_the_set_show_the_score(cli, examples, language, marks):
    scorer = [DECLINE, INVENT | {"answer": "<b>4500</b> kr"}]
    files = {"s.json": {"proposer": CAREFUL, "scorer": scorer}}
    write_files(
        ".", files | {"bundlegate.toml": f'[site]\nlanguage = "{language}"\nanswer_keys = true\n'}
    )
    scripted = ("--context", SET, "--scripted-replies", "s.json")
    cli("run", *scripted, "--allow-unanchored")
    cli("score", *scripted)
    cli("score", *scripted)
    assert cli("build").code == 0
    for pattern in ("runs/run-001/index.html", "sets/tunnel-2027/index.html"):
        [page] = Path("build/site").rglob(pattern)
        assert marks in page.read_text()
        assert "&lt;b&gt;4500&lt;/b&gt; kr" in page.read_text()
    write_files(".", {"bundlegate.toml": f'[site]\nlanguage = "{language}"\n'})
    cli("build")
    page = Path("build/site/_site/runs/run-001/index.html").read_text()
    assert marks in page
    assert "enhetsprisen" not in page  # a question of the answer key


def test_the_site_shows_an_invented_price_and_a_run_cut_short(cli, examples):
    replies = {"proposer": [INVENTIVE], "checker": [APPROVE], "scorer": [DECLINE] * 2}
    write_files(".", {"s.json": replies})
    scripted = ("--context", SET, "--scripted-replies", "s.json")
    cli("run", *scripted, "--allow-unanchored")
    cli("score", *scripted)
    cli("build")
    [page] = Path("build/site").rglob("runs/run-001/index.html")
    assert "none of its sources holds: ARMATUR at 4500" in page.read_text()
    assert "cut short in behovsstyrt-ventilasjon, samordnet-stenging" in page.read_text()


@pytest.fixture
def live_run(repo, ci, model):  # noqa: F811
    """Runs the tunnel set, with number files, from a comment. Returns what was said."""

    def run(more_settings=""):
        wanted = ("contexts/*/*", "tunnelkrav/**/*.md")
        paths = (path for pattern in wanted for path in EXAMPLES.glob(pattern))
        files = {f"bundles/{p.relative_to(EXAMPLES).as_posix()}": p.read_text() for p in paths}
        for name in ("cost-baseline.json", "validator-input.json"):
            files[f"{SET}/{name}"] = json.dumps(project()[name] | {"project_id": "tunnel-2027"})
        repo.commit("main", {"bundlegate.toml": settings(model) + more_settings})
        repo.propose(files)
        announced = []

        def answer(request):
            announced.extend(repo.said("pr1"))
            if "# Question" not in request.text:
                return CAREFUL[0]
            return INVENT | {"answer": HOSTILE} if "enhetsprisen" in request.text else DECLINE

        model.answer = answer
        assert ci(repo.comment("writer", f"/bundlegate run {repo.head}")).code == 0
        return announced[0], *repo.said("pr1")

    return run


def test_a_live_run_of_a_set_is_scored_in_its_comment(live_run, repo, model):  # noqa: F811
    announced, settled = live_run()
    assert "then asked 2 questions of the answer key" in announced
    assert "cited: 3 of 8; unanswerable questions declined: 1 of 2" in settled
    assert f"It used {format_whole(model.billed)}." in settled
    assert any(name.endswith("-score.json") for name in repo.recorded("outbox"))
    assert_stays_text(settled, repo.github.url)


def test_a_model_that_was_not_announced_is_not_asked(live_run, model):  # noqa: F811
    _, settled = live_run('models = {scorer = "another"}\n')
    assert "declined: 0 of 2" in settled
    assert "not one that was announced" in settled
    assert all(request.body["model"] != "another" for request in model.requests)
