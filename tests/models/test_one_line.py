"""On one cost line, the model says what is saved and the program prices it."""

import pytest

from tests.models.server import APPROVE
from tests.support import write_files

LINES = {
    "EL": {"quantity": 90000, "unit_cost": 1.5, "unit": "kWh"},
    "PHONES": {"quantity": 260, "unit_cost": 1900, "unit": "phones"},
    "STAFF": {"quantity": 8, "unit_cost": 700000, "unit": "positions"},
    "RENT": {"quantity": 12, "unit_cost": 30000, "unit": "months"},
}
NOTE = """---
type: hypothesis
title: Savings
---

The 17 pumps can use 2 kW less for 730 hours a year, which is 13 % of the use. We could recover
4 MWh. The new tariff is 1.4 NOK/kWh, a discount of 0.1 NOK/kWh. Of the phones, 31 are spare.
The offer is 1750 NOK per phone. We can do without 0.5 positions. The rent falls by 2500 NOK per
month.

The work costs 8100 NOK.
"""


def write_bundle(code):
    approach = {"id": "a", "label": "Savings", "affected_codes": [code]}
    item = {"code": "EL", "quantity": 90000, "unit_cost": 1.5}
    candidate = {"measure": "Any", "affected_items": [item], "claimed_saving_nok": 1}
    files = {
        "index.md": '---\nokf_version: "0.3"\n---\n\n- [Savings](note.md)\n',
        "note.md": NOTE,
        "cost-baseline.json": {"project_id": "P", "items": LINES},
        "validator-input.json": {"project_id": "P", **candidate},
        "mandate.json": {
            "objective": "Save",
            "allow_own_proposals": False,
            "approaches": [approach],
        },
    }
    write_files("p", files)


def saved(formula):
    return {"saved": formula, "citations": ["note.md"], "rationale": "Why.", "measure_type": "t"}


@pytest.fixture
def run(cli, server):
    def run(code, *replies, rounds=3):
        write_bundle(code)
        server.replies = list(replies)
        flags = ("--base-url", server.url, "--max-rounds", rounds, "--format", "json")
        [line] = cli("run", "--bundle-dir", "p", *flags).json["settlement"]["approaches"]
        assert server.replies == []
        assert len(server.requests) == len(replies)
        return line

    return run


@pytest.mark.parametrize(
    ("code", "formula", "saving"),
    [
        ("EL", "17 * 2 kW * 730 hours", 37230),
        ("EL", "17 * 2 kW * 730 hours * 1.5 NOK/kWh", 37230),
        ("EL", "4 MWh", 6000),
        ("EL", "4 MWh * unit_cost", 6000),
        ("EL", "13 %", 17550),
        ("EL", "13 % * 90000 kWh", 17550),
        ("EL", "1.5 NOK/kWh - 1.4 NOK/kWh", 9000),
        ("EL", "0.1 NOK/kWh", 9000),
        ("PHONES", "31", 58900),
        ("PHONES", "31 * 1900 NOK", 58900),
        ("PHONES", "0.13", 64220),
        ("PHONES", "13 % * 1900 NOK", 64220),
        ("PHONES", "1900 NOK - 1750 NOK", 39000),
        ("STAFF", "0.5", 350000),
        ("RENT", "2500 NOK/month", 30000),
        ("RENT", "13 %", 46800),
        ("RENT", "13 % * 30000 NOK/month", 46800),
    ],
)
def test_an_amount_a_share_and_a_price_cut_become_money(run, code, formula, saving):
    line = run(code, saved(formula), APPROVE)
    assert (line["evidence"], line["claimed_saving_nok"]) == ("traced", saving)
    assert (line["measure"], line["affected_codes"]) == ("Savings", [code])


def test_a_formula_that_no_price_makes_money_is_rejected(run):
    line = run("EL", saved("17 * 2 kW"), rounds=1)
    assert (line["status"], "and not NOK" in line["reason"]) == ("rejected", True)


@pytest.mark.parametrize("word", ["unknown", " Unknown.", "ukjent", ""])
def test_the_proposer_may_say_that_it_is_unknown(run, word):
    line = run("EL", saved(word))
    assert line["reason"] == "the proposer found no support for a figure: Why."


def test_the_checker_sees_the_reasoning_that_the_expert_will_read(run, server):
    run("EL", saved("13 %"), APPROVE)
    assert "Why." in server.requests[1].body["messages"][-1]["content"]


def test_doubts_go_back_to_the_proposer_before_the_checker_is_asked(run, server):
    line = run("EL", saved("8100 NOK"), saved("13 %"), APPROVE)
    assert "Round 1: the validator has doubts: the saving on EL uses" in server.requests[1].text
    assert line["evidence"] == "traced"


def test_a_proposer_that_stands_by_its_assumption_gets_its_review(run):
    assert run("EL", saved("6 %"), saved("6 %"), APPROVE)["evidence"] == "assumed"


def test_doubts_in_the_last_round_go_to_the_checker(run):
    assert run("EL", saved("6 %"), APPROVE, rounds=1)["evidence"] == "assumed"


def test_a_proposer_that_withdraws_leaves_the_doubt_on_record(run):
    line = run("EL", saved("6 %"), saved("unknown"))
    assert "round 1 was open to doubt: 6 % is assumed" in line["reason"]


def test_a_script_needs_no_reply_for_doubts(cli):
    write_bundle("EL")
    write_files(".", {"s.json": {"proposer": [saved("6 %"), saved("13 %")], "checker": [APPROVE]}})
    result = cli("run", "--bundle-dir", "p", "--scripted-replies", "s.json", "--format", "json")
    assert result.json["outcomes"][0]["evidence"] == "assumed"
    assert "1 scripted reply of the proposer went unused" in result.err


def test_the_task_repeats_the_concept_that_matches_it(run, server):
    run("EL", saved("13 %"), APPROVE)
    assert server.requests[0].body["messages"][-1]["content"].startswith("Source note.md: The 17")


def test_the_checker_sees_the_source_and_the_formula_as_it_was_written(run, server):
    run("EL", saved("4 MWh"), APPROVE)
    task = server.requests[1].body["messages"][-1]["content"]
    assert task.startswith("Source: The 17 pumps")
    assert "Saved: 4 MWh\n" in task
    assert "The work costs" not in task
    assert "The work costs" in server.requests[1].text
