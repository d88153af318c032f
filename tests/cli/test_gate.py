import re
from collections import Counter
from pathlib import Path

import pyromark
import pytest

from tests.support import index, project, write_files


def comment():
    return Path("build/comment.md").read_text()


def test_the_examples_pass_and_show_every_outcome(cli, examples):
    result = cli("gate", "--verbose")
    assert result.code == 0
    for status in ("VALIDATED", "REJECTED", "NOT EVALUATED"):
        assert status in result.out
        assert f"**{status}**" in comment()
    assert result.out.count("LIVE-DRY-RUN OK") == 3
    # One calculation is wrong on purpose.
    assert "0 errors and 1 warning" in result.out
    assert "[broken-calculation] The calculation of 'one-fan-fewer'" in result.out
    assert "may merge" in comment()
    assert Path(re.search(r"Site: +(.+)", result.out)[1]).is_file()
    assert not Path("ledger").exists()


def test_a_second_gate_replaces_the_first(cli, examples):
    first = cli("gate", "--no-site")
    assert cli("gate", "--no-site") == first
    cli("gate", examples / "bygg-energi-mikro", "--no-site")
    assert len(list(Path("build/outbox").glob("*-settlement.json"))) == 1


def test_one_broken_bundle_fails_the_gate_and_stops_no_other(cli, examples):
    (examples / "veglys-fv-soer/cost-baseline.json").unlink()
    result = cli("gate", "--no-site", "--verbose")
    assert result.code == 1
    assert (
        "veglys-fv-soer: refused: the bundle has 1 lint error (missing-cost-baseline)" in result.out
    )
    assert result.out.count("Mandate outcome") == 2
    assert "do not merge" in comment()
    assert "missing-cost-baseline" in comment()


def test_nothing_to_check_is_an_error(cli):
    Path("empty").mkdir()
    for arguments in ((), ("empty",), ("absent",)):
        assert cli("gate", *arguments).code == 1


def test_a_mandates_words_stay_words_in_the_comment(cli):
    hostile = "a | b\n# big <img src=x> ![i](http://x.test/i) @everyone #12 --> `c` www.x.test"
    stated = {"id": "a", "label": hostile, "affected_codes": ["EL"], "claimed_saving_nok": 1}
    mandate = {"mandate.json": {"objective": hostile, "approaches": [stated]}}
    cli("gate", write_files("b", project() | mandate), "--no-site")
    html = pyromark.html(comment(), options=pyromark.Options.ENABLE_TABLES)
    for markup in ("<img", "<a ", "<h1", "@everyone", "#12", "http://", "www.", "<code>c<"):
        assert markup not in html
    assert html.count("-->") == html.count("<!-- ") == 3  # our own markers
    assert html.count("a | b") == 4


def test_a_long_comment_drops_whole_blocks_and_says_how_many(cli):
    ideas = [{"id": f"a{n}", "label": "å" * 500} for n in range(25)]
    for n in range(5):
        write_files(
            f"bundles/b{n}", project() | {"mandate.json": {"objective": "x", "approaches": ideas}}
        )
    write_files("bundles/z", project() | {"index.md": index("project.md", *["gone.md"] * 2_000)})
    cli("gate", "--no-site")
    assert len(comment().encode()) < 65_536
    assert "These are 30 of 2000" in comment()
    assert re.search(r"\d+ of \d+ blocks are left out", comment())
    assert comment().count("<details") == comment().count("</details>")


@pytest.mark.parametrize(
    ("name", "files", "broken", "outside"),
    [
        ("stackoverflow", 32, 0, 0),
        ("ga4", 14, 0, 0),
        ("crypto_bitcoin", 15, 0, 0),
        ("pydantic-ai", 118, 2425, 0),
        ("cricket", 3509, 21, 1),
    ],
)
def test_public_bundles_lint_and_build(cli, corpus, name, files, broken, outside):
    folder = corpus(name)
    result = cli("build", folder, "--format", "json")
    rules = Counter(finding["rule"] for finding in result.json["findings"])
    assert (result.code, result.json["bundles"][0]["files"]) == (0, files)
    assert (rules["broken-link"], rules["link-outside-bundle"]) == (broken, outside)
    assert rules["unreachable"] > files / 2 if name == "cricket" else not rules["unreachable"]
    assert cli("verify", f"build/artefacts/{name}.zip").code == 0
    assert len(cli("lint", folder).out.splitlines()) < 120


@pytest.mark.parametrize(
    ("variable", "options", "is_used"),
    [("", [], True), ("", ["--no-cache"], False), ("CI", [], False), ("GITHUB_ACTIONS", [], False)],
)
def test_the_cache_is_used_only_outside_ci(
    cli, monkeypatch, cache_folder, variable, options, is_used
):
    for name in ("CI", "GITHUB_ACTIONS"):
        monkeypatch.setenv(name, "true" if name == variable else "")
    assert cli("gate", write_files("b", project()), "--no-site", *options).code == 0
    assert options or cli("context", "b").code == 0
    assert any(cache_folder.iterdir()) == is_used


def test_the_cache_changes_nothing_that_the_gate_writes(cli, examples, monkeypatch):
    for name in ("CI", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("bundlegate.api.Workspace.timestamp", lambda _: "2027-01-01T00:00:00Z")
    cli("lint")  # which keeps stand-ins for the JSON records
    cli("gate")
    mandate = examples / "bygg-energi-mikro/mandate.json"
    mandate.write_text(re.sub(r'(saving_nok": )\d+', r"\g<1>99999999", mandate.read_text()))
    cli("gate")
    cli("gate", "--no-cache", "--out", "cold")

    def written(folder):
        files = (file for file in Path(folder).rglob("*") if file.is_file())
        return {file.relative_to(folder): file.read_bytes() for file in files}

    assert "99999999" in comment().replace(",", "")
    assert written("build") == written("cold")
