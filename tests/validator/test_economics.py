"""Investment, grant, added cost, lifetime and the links between approaches."""

import json
from pathlib import Path

import pytest

from bundlegate.api import Workspace
from tests.support import concept, index, project, write_files

NOTE = "There are 200 lamps, each saving 150 kWh. A lamp costs 900 kr. Service is 250 kr per month."
SAVING = {"citations": ["project.md"], "calculation": "200 * 150 kWh * 1 kr/kWh"}


def bundle(*approaches, **baseline):
    files = project(**baseline)
    files["cost-baseline.json"]["items"]["EL"]["unit"] = "kWh"
    led = {"id": "led", "label": "LED", "affected_codes": ["EL"], **SAVING}
    listed = [led | each for each in approaches or [{}]]
    return files | {
        "index.md": index("project.md", "offer.md"),
        "project.md": concept(NOTE, type="project"),
        "offer.md": concept("The offer is 800 kr for each of 200 lamps."),
        "mandate.json": {"objective": "Save", "allow_own_proposals": False, "approaches": listed},
    }


@pytest.fixture
def judged(cli):
    def run(period="year", **keys):
        write_files("b", bundle(period=period))
        proposal = {"measure": "LED", "affected_items": [{"code": "EL"}], **SAVING, **keys}
        return Workspace.open().validate(proposal, "b")

    return run


def test_amounts_are_worked_out_and_traced(judged):
    judgement = judged(investment="200 * 900 kr", grant=5000, added_cost="250 kr per month")

    costs = judgement.economics.costs
    assert {key: cost.amount for key, cost in costs.items()} == {
        "investment": 180_000,
        "grant": 5000,
        "added_cost": 3000,
    }
    assert {given.source for given in costs["investment"].trace.inputs} == {"project.md"}
    assert (costs["grant"].trace, judgement.evidence) == (None, "traced")


def test_a_doubt_about_the_investment_is_named_and_lowers_the_grade(judged):
    judgement = judged(investment="200 * 950 kr")

    assert judgement.evidence == "assumed"
    assert judgement.doubts[0].text.startswith("in the investment, 950 kr is assumed")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"investment": "200 * 150 kWh"}, "in the investment, 200 * 150 kWh gives Wh"),
        ({"grant": "250 kr - 900 kr"}, "below zero"),
        ({"investment": "200 * 900 kr", "grant": 180_001}, "more than the investment"),
    ],
)
def test_an_amount_that_is_surely_wrong_rejects_the_proposal(judged, keys, reason):
    judgement = judged(**keys)

    assert (judgement.outcome_type, judgement.failed_check) == ("rejected", "economics")
    assert reason in judgement.reason


def test_a_saving_above_the_ceiling_keeps_its_economics(judged):
    judgement = judged(calculation="200 * 150 kWh * 1 kr/kWh * 4", investment=7)

    assert judgement.above_ceiling
    assert judgement.economics.investment.amount == 7


def test_a_saving_on_a_total_comes_once_unless_it_says_otherwise(judged):
    assert judged().economics.recurs == "yearly"
    assert judged("total").economics.recurs == "once"
    assert judged("total", recurs="yearly").economics.recurs == "yearly"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"investment": -1}, "investment: must not be negative"),
        ({"investment": True}, "investment: must be a number"),
        ({"added_cost": {"inputs": []}}, "added_cost.expression' is missing"),
        ({"lifetime_years": 0}, "lifetime_years: must be greater than 0"),
        ({"lifetime_years": 2045}, "lifetime_years: must be less than or equal to 200"),
        ({"recurs": "monthly"}, "recurs: must be 'yearly' or 'once'"),
        ({"investment": 5, "grant": 6}, "the grant of 'led' is more than its investment"),
        ({"requires": ["lde"]}, "names 'lde' in requires, but no approach has that id"),
    ],
)
def test_lint_gives_one_error_for_each_mistake(cli, keys, message):
    result = cli("lint", write_files("b", bundle(keys)), "--format", "json")

    (finding,) = result.json["findings"]
    assert result.code == 1
    assert message in finding["message"]


def test_a_models_proposal_inherits_the_mandates_economics_with_their_sources(cli):
    stated = {"investment": "200 * 800 kr", "lifetime_years": 15, "citations": ["offer.md"]}
    write_files("b", bundle(stated | {"calculation": None}))
    reply = {"measure": "LED", "affected_items": [{"code": "EL"}], **SAVING, "lifetime_years": 9}
    write_files(".", {"r.json": {"proposer": [reply], "checker": [{"verdict": "approve"}]}})

    assert cli("run", "--bundle-dir", "b", "--scripted-replies", "r.json").code == 0

    (file,) = Path().rglob("*-led-outcome.json")
    judgement = json.loads(file.read_text())["judgement"]
    economics = judgement["economics"]
    assert (economics["investment"]["amount"], economics["lifetime_years"]) == (160_000, 9)
    assert judgement["evidence"] == "traced"


def test_the_diff_puts_changed_economics_up_for_review(cli):
    write_files("old/b", bundle({"investment": "200 * 900 kr"}))
    write_files("new/b", bundle({"investment": 5, "lifetime_years": 9}))

    (change,) = Workspace.open().diff("old/b", "new/b").for_review

    assert "investment 200 * 900 kr → 5" in change.message
    assert "lifetime_years none → 9" in change.message


@pytest.mark.parametrize("line", ["discount_rate = 4", "price_growth = -1", "budget = -5"])
def test_settings_out_of_range_are_refused(cli, line):
    write_files(".", {"bundlegate.toml": f"[economics]\n{line}\n"})

    result = cli("lint", write_files("b", bundle()))

    assert result.code != 0
    assert f"economics.{line.split()[0]}: must" in result.err
