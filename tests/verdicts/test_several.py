"""Runs over several bundles, portfolios and goals."""

import shutil
from pathlib import Path

import pytest

from bundlegate.llm.scripted import Scripted
from tests.models.server import UNSUPPORTED, Http, ModelServer
from tests.support import concept, index, write_files
from tests.verdicts.conftest import approach, mandate, stored, write_project

BOTH = "--bundle-dir", "bundles/a", "--bundle-dir", "bundles/b"
STATED = "--proposals-from-mandate"


@pytest.fixture
def order(cli):
    """Runs a mandate of these approaches, in projects A and B unless the flags say otherwise."""
    write_project("a")
    write_project("b", codes=("EL",))

    def run(approaches, *flags):
        write_files(".", {"m.json": mandate(*approaches)})
        return cli("run", "--mandate", "m.json", "--format", "json", *flags)

    return run


def answers(result):
    """Each bundle's word on each approach that was meant for it."""
    return {
        member["bundle_id"]: {
            line["approach_id"]: line.get("status", "left out")
            for line in (*(member["settlement"] or {}).get("approaches", ()), *member["left_out"])
        }
        for member in result.json["bundles"]
    }


def unrouted(result):
    return [each["approach_id"] for each in result.json["unrouted"]]


def test_every_approach_is_routed_or_listed(order):
    routes = {"one": "a", "two": "b", "typo": "c", "none": None}
    approaches = [approach(name, "EL", bundle_id=to) for name, to in routes.items()]
    result = order([*approaches, approach("misfit", "HEAT", bundle_id="b")], *BOTH, STATED)
    assert answers(result) == {
        "a": {"one": "validated"},
        "b": {"two": "validated", "misfit": "left out"},
    }
    assert (result.code, unrouted(result)) == (1, ["typo", "none", "misfit"])
    assert Path("ledger/outbox/run-001-b-two-outcome.json").is_file()
    assert stored("ledger/outbox/run-001-portfolio.json")["bundles"] == result.json["bundles"]


def test_the_norwegian_site_says_in_norwegian_what_was_left_out(cli, order):
    routes = {"one": "a", "typo": "bb", "none": None}
    order([approach(name, "EL", bundle_id=to) for name, to in routes.items()], *BOTH, STATED)
    write_files(".", {"bundlegate.toml": '[site]\nlanguage = "nb"\n'})
    assert cli("build").code == 0
    page = Path("build/site/_site/runs/run-001/index.html").read_text("utf-8")
    wanted = "Ingen tiltak gjelder denne", "har id «bb»", "Det har ingen bundle_id"
    assert [words for words in wanted if words not in page] == []
    assert f"<strong>{approach('typo', 'EL')['label']}</strong>" in page


def test_a_portfolio_tries_each_approach_wherever_its_lines_are(order):
    write_files("bundles/standard", {"index.md": index("x.md"), "x.md": concept()})
    result = order([approach("led", "EL"), approach("pump", "HEAT")], "--portfolio", STATED)
    assert result.code == 0
    assert answers(result) == {
        "a": {"led": "validated", "pump": "validated"},
        "b": {"led": "validated", "pump": "left out"},
        "standard": {"led": "left out", "pump": "left out"},
    }


def test_a_broken_project_stops_no_other(order):
    Path("bundles/a/cost-baseline.json").write_text("{")
    result = order([approach("led", "EL")], *BOTH, "--bundle-dir", "gone", "--portfolio", STATED)
    assert [member["refused"] for member in result.json["bundles"]] == [True, False, True]
    assert answers(result)["a"] == {"led": "left out"}
    assert (result.code, answers(result)["b"]) == (1, {"led": "validated"})


def test_a_failing_model_call_stops_no_other_project(order):
    with ModelServer() as server:
        server.replies = [Http(400, {"error": {"message": "no"}}), UNSUPPORTED]
        result = order([approach("led", "EL")], "--portfolio", "--base-url", server.url)
    stops = [member["settlement"]["stopped"] for member in result.json["bundles"]]
    assert (result.code, stops) == (3, ["service", None])


def test_ids_that_collide_are_listed(order):
    shutil.copytree("bundles/a", "other/a")
    shutil.copytree("bundles/b", "other/twin")
    flags = *BOTH, "--bundle-dir", "other", "--portfolio", STATED
    write_files(".", {"goals.json": {"target_saving_nok": 1}})
    result = order([approach("led", "EL")], *flags, "--goals", "goals.json").json
    kinds = [each["kind"] for each in result["collisions"]]
    assert kinds == ["bundle_id", "project_id", "verdict_id"]
    assert [bool(member["settlement"]) for member in result["bundles"]] == [False, True] * 2
    assert result["goals"][0]["saving_nok"] == 30_000


def test_one_budget_serves_all_and_the_rest_can_be_resumed(order):
    write_files(".", {"script.json": {"proposer": [UNSUPPORTED | {"rationale": "x " * 5000}] * 2}})
    flags = "--portfolio", "--scripted-replies", "script.json"
    result = order([approach("led", "EL")], *flags, "--max-tokens", "6000")
    stops = [member["settlement"]["stopped"] for member in result.json["bundles"]]
    assert stops == [None, "budget"]
    assert result.err.count("Run mandate for") == 2
    resumed = order([approach("led", "EL")], *flags, "--resume", "run-001")
    assert [member["settlement"]["stopped"] for member in resumed.json["bundles"]] == [None, None]
    assert "1 scripted reply of the proposer went unused" in resumed.err


def test_ctrl_c_settles_every_project_and_calls_no_more(order, monkeypatch):
    calls = []

    async def interrupted(self, request, *_):
        calls.append(request)
        raise KeyboardInterrupt

    monkeypatch.setattr(Scripted, "send", interrupted)
    write_files(".", {"script.json": {}})
    result = order([approach("led", "EL")], "--portfolio", "--scripted-replies", "script.json")
    assert (result.code, len(calls)) == (130, 1)
    assert list(answers(result).values()) == [{"led": "not-evaluated"}] * 2


def test_goals_count_each_projects_best_and_never_add_alternatives(cli, order, give):
    write_project("c", currency="EUR")
    goals = {"target_saving_nok": 200_000, "projects": {"A": 40_000}}
    write_files(".", {"goals.json": goals})
    claims = {"small": 30_000, "large": 50_000, "greedy": 900_000}
    approaches = [approach(name, "EL", claim=claim) for name, claim in claims.items()]
    flags = "--portfolio", STATED, "--goals", "goals.json"
    result = order(approaches, *flags).json
    overall, of_a = result["goals"]
    assert (overall["saving_nok"], overall["in_other_currency"]) == (100_000, ["C"])
    assert (of_a["saving_nok"], of_a["counted"]) == (50_000, {"A": "large"})

    give(result["runs"][0]["outcomes"][1], "reject")
    text = " ".join(cli("run", "--mandate", "m.json", *flags).out.split())
    assert "80 000 of 200 000 NOK a year expected (40%), 120 000 short: 80 000 unreviewed" in text
    assert "from 2 of 3 projects" in text
    alone = cli("run", "A", "--mandate", "m.json", *flags[1:]).out
    assert "30 000 of 40 000 NOK a year expected (75%)" in alone


def test_a_goal_is_reached_by_what_is_expected_and_not_by_what_is_claimed(cli, examples):
    write_files(".", {"goals.json": {"target_saving_nok": 500_000}})
    text = " ".join(cli("run", "--portfolio", STATED, "--goals", "goals.json").out.split())
    assert "475 095 of 500 000 NOK a year expected (95%), 24 905 short: 360 855 borrowed" in text
    assert "114 240 unreviewed; 559 740 claimed" in text


def test_bundles_whose_records_would_share_a_name_stop_no_other(cli):
    for name, approach_id in {"a": "b-c", "a-b": "c", "z": "c"}.items():
        write_project(name, approach(approach_id, "EL"))
    result = cli("run", "--portfolio", STATED, "--format", "json")
    assert (result.code, "'b-c' in a" in result.json["bundles"][1]["not_run"]) == (1, True)
    assert answers(result) == {
        "a": {"b-c": "validated"},
        "a-b": {"c": "left out"},
        "z": {"c": "validated"},
    }


def test_a_broken_projects_own_approaches_are_accounted_for(cli):
    write_project("a", approach("led", "EL"))
    (write_project("b", approach("pump", "HEAT")) / "cost-baseline.json").write_text("{")
    result = cli("run", "--portfolio", STATED, "--format", "json")
    assert answers(result) == {"a": {"led": "validated"}, "b": {"pump": "left out"}}


def test_without_a_mandate_each_project_runs_its_own(cli, examples):
    result = cli("run", "--portfolio", STATED, "--format", "json")
    assert answers(result)["bygg-energi-mikro"]["driftsavtale"] == "rejected"
    assert (result.code, answers(result)["veglys-fv-soer"]["led-trinn-1"]) == (0, "validated")


def test_a_dry_run_writes_nothing(order):
    result = order([approach("led", "EL")], "--portfolio", "--live-dry-run")
    assert (result.code, len(result.json["dry_runs"]), Path("ledger").exists()) == (0, 2, False)


@pytest.mark.parametrize(
    ("flags", "code", "why"),
    [
        (("A", "--portfolio"), 2, "names one project"),
        (BOTH, 1, "0 of 2 bundles can run"),
        (("--portfolio", "--goals", "typo.json"), 1, "'Z', which is not in this run"),
        (("--portfolio", "--goals", "empty.json"), 1, "sets no target"),
        (("--portfolio", "--run-id", "taken"), 1, "never overwritten"),
    ],
)
def test_a_bad_order_is_refused_before_anything_runs(order, flags, code, why):
    write_files(".", {"typo.json": {"projects": {"Z": 1}}, "empty.json": {}})
    write_files("ledger/outbox", {"taken-portfolio.json": {}})
    result = order([approach("led", "EL")], STATED, *flags)
    assert (result.code, why in result.err) == (code, True)
    assert not list(Path("ledger/outbox").glob("*-runconfig.json"))
