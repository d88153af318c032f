"""A measure has one standing, and the terminal, the JSON, the comment and the site all show it."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bundlegate.api import Workspace
from bundlegate.formats.result import MeasuredResult, MeasuredShare
from bundlegate.measures.inbox import Inbox
from tests.site.crawl import content
from tests.support import write_files
from tests.verdicts.conftest import approach, inbox_files, mandate, stored, write_project
from tests.verdicts.views import (
    LAMPS,
    SITE,
    answer,
    assert_everywhere,
    current_id,
    edit_verdicts,
    model_run,
    verdict_concept,
    write_lights,
)

WHY = "The masts are rotten"
SAME_SUM = {
    "renamed": {"expression": "a * b * c / 1000 * d", "names": "abcd"},
    "reordered": {"expression": "p * h * n * w / 1000"},
}
OTHER_SUM = {"one more": {"claim": 445_501}, "dearer": {"price": 1.01, "claim": 449_955}}


def measures(cli, *arguments):
    listed = cli("portfolio", *arguments, "--format", "json").json["measures"]
    return {each["measure_id"]: each for each in listed}


@pytest.mark.parametrize("change", SAME_SUM | OTHER_SUM)
def test_a_rejection_sticks_to_the_measure(cli, change):
    write_lights()
    rejected = model_run(cli)
    answer(cli, rejected, "kari", "reject", reason=WHY)
    changed = (SAME_SUM | OTHER_SUM)[change]
    write_lights(price=changed.get("price", 1.0))
    assert model_run(cli, **changed) != rejected
    assert_everywhere(cli, "rejected", says=[WHY])
    again = cli("run", "A", "--proposals-from-mandate", "--goals", "goals.json").out
    assert "0 of 400 000 NOK a year expected (0%), 400 000 short" in again


@pytest.mark.parametrize("change", SAME_SUM | OTHER_SUM)
def test_an_approval_holds_for_the_same_sum_only(cli, change):
    write_lights()
    answer(cli, model_run(cli), "kari", "approve")
    changed = (SAME_SUM | OTHER_SUM)[change]
    write_lights(price=changed.get("price", 1.0))
    model_run(cli, **changed)
    led = measures(cli)["led"]
    assert (led["state"], led["expected"]) == (
        "approved" if change in SAME_SUM else "waiting",
        445_500,
    )


@pytest.mark.parametrize("key", ["investment", "grant", "added_cost", "lifetime_years"])
def test_an_approval_waits_again_when_a_term_changes(cli, settle, key):
    terms = {"investment": 9_000, "grant": 100, "added_cost": 10, "lifetime_years": 10}
    write_project("a", approach("led", "EL", **terms))
    answer(cli, settle("a")["led"]["verdict_id"], "kari", "approve")
    assert measures(cli)["led"]["state"] == "approved"
    write_project("a", approach("led", "EL", **terms | {key: terms[key] + 1}))
    assert (measures(cli)["led"]["state"], cli("build").code) == ("waiting", 0)
    assert "Another proposal" in content(SITE / "_site/runs/run-001/led.html").text
    answer(cli, measures(cli)["led"]["verdict_id"], "kari", "approve")
    assert measures(cli)["led"]["state"] == "approved"


def test_a_live_run_is_shown_the_rejection_and_reports_it(cli, prompts):
    write_lights(445_500, near=verdict_concept(0.9, provenance="{given_at: 2999-01-01}"))
    answer(cli, current_id(cli), "kari", "reject", reason=WHY)
    assert f"- REJECTED. New lamps (A): {WHY}" in prompts("a", "--top-k", "1")[0]
    assert f"rejected by kari: “{WHY}”" in cli("run", "A", "--proposals-from-mandate").out


def test_two_experts_who_disagree_dispute_it_until_one_overrules(cli):
    write_lights()
    proposal = model_run(cli)
    answer(cli, proposal, "kari", "reject", reason=WHY)
    assert "disputed" in answer(cli, proposal, "ola", "approve", reason="They are new").out
    assert_everywhere(cli, "disputed", says=[WHY, "They are new"])
    refusal = cli("promote", proposal)
    assert (refusal.code, "is disputed" in refusal.err, WHY in refusal.err) == (1, True, True)

    answer(cli, proposal, "ola", "approve", "--overrule", reason="Replaced in May")
    led = assert_everywhere(cli, "approved", 445_500, "expert", ["Replaced in May"])
    assert [each["holds"] for each in led["answers"]] == [True, False, False]
    assert WHY in content(SITE / "_site/verdicts-given.html").text
    assert cli("promote", proposal).code == 0

    answer(cli, proposal, "Kari", "reject", reason="Not those")
    assert measures(cli)["led"]["state"] == "disputed"


def test_only_one_who_may_judge_it_overrules_and_only_a_rejection(cli):
    write_lights(445_500)
    Path("bundlegate.toml").write_text('experts.EL = ["kari", "ola"]')
    overrule = "verdict", current_id(cli), "approve", "--overrule", "--reason", "x", "--by"
    assert "nobody else's rejection" in cli(*overrule, "ola").err
    answer(cli, current_id(cli), "kari", "reject")
    assert "only kari" in cli(*overrule, "per").err
    assert cli("verdict", current_id(cli), "reject", "--overrule", "--reason", "x").code == 2
    assert len(inbox_files()) == 1

    assert cli(*overrule, "ola").code == 0
    file = next(file for file in inbox_files() if stored(file)["overrule"])
    file.write_text(json.dumps(stored(file) | {"by": "per"}))  # as the form would let them
    assert measures(cli)["led"]["state"] == "disputed"
    assert "per may not judge" in cli("portfolio").out


def test_an_adjustment_after_the_run_is_on_every_page_and_the_lowest_rate_holds(cli):
    write_lights()
    proposal = model_run(cli)
    assert_everywhere(cli, "waiting", 445_500, "unreviewed")
    answer(cli, proposal, "kari", "adjust", "--rate", "0,5")
    answer(cli, proposal, "ola", "adjust", "--rate", "0,9")
    answer(cli, proposal, "per", "approve")
    assert_everywhere(cli, "approved", 222_750, "expert")


def test_a_promoted_verdict_that_is_then_rejected_gives_no_rate_and_is_marked(cli):
    write_lights(445_500)
    proposal = current_id(cli)
    answer(cli, proposal, "kari", "adjust", "--rate", "0,81")
    assert cli("promote", proposal).code == cli("build").code == 0
    page = SITE / f"a/verdict-{proposal}.html"
    assert "gives no rate" not in content(page).text

    answer(cli, proposal, "kari", "reject", reason=WHY)
    assert_everywhere(cli, "rejected", says=[WHY])
    remark = f"verdict in verdict-{proposal}.md gives no rate"
    assert remark in content(page).text
    assert remark in cli("gate", "--no-site").out
    assert remark in Path("build/comment.md").read_text("utf-8")
    other = approach("more", "EL", measure_type="led")
    write_files("bundles/a", {"mandate.json": mandate(other)})
    assert measures(cli)["more"]["basis"] == "unreviewed"


def test_a_promoted_approval_holds_without_the_inbox(cli):
    write_lights()
    proposal = model_run(cli)
    answer(cli, proposal, "kari", "adjust", "--rate", "0,5")
    cli("promote", proposal)
    shutil.rmtree("ledger/inbox")
    model_run(cli, **SAME_SUM["renamed"])
    assert_everywhere(cli, "approved", 222_750, "expert")


def test_a_change_stands_though_the_first_answer_came_from_a_fast_clock(cli):
    write_lights(445_500)
    answer(cli, current_id(cli), "kari", "approve")
    edit_verdicts(given_at=(datetime.now(UTC) + timedelta(hours=1)).isoformat(), origin="form")
    assert "is dated in the future" in cli("gate", "--no-site").out
    answer(cli, current_id(cli), "kari", "reject", reason=WHY)
    assert_everywhere(cli, "rejected", says=[WHY])


@pytest.mark.parametrize(("old", "new"), [("a", "z"), ("z", "a")])
@pytest.mark.parametrize("told_by", ["superseded_by", "status", "stale_after", "dates"])
def test_of_two_verdict_concepts_the_current_one_gives_the_rate(cli, old, new, told_by):
    marks = {
        "superseded_by": {"superseded_by": f"{new}.md"},
        "status": {"status": "deprecated"},
        "stale_after": {"stale_after": "2020-01-01"},
        "dates": {"provenance": "Meeting on 2024-05-01"},
    }
    later = {"provenance": "{given_at: 2025-01-01}"} if told_by == "dates" else {}
    # The old one is dated, so that only its mark can make it lose.
    first = verdict_concept(0.81, **{"provenance": "{given_at: 2024-01-01}"} | marks[told_by])
    write_lights(445_500, **{old: first, new: verdict_concept(0.4, **later)})
    if told_by != "superseded_by":
        assert measures(cli)["led"]["expected"] == 178_200
        return
    assert_everywhere(cli, "waiting", 178_200, "borrowed")
    assert f"gives no rate, as it is superseded by {new}.md" in content(SITE / f"a/{old}.html").text
    assert f"{old}.md gives no rate" in cli("gate", "--no-site").out


def test_a_rejecting_concept_with_the_measures_codes_and_type_counts(cli):
    write_lights(445_500, no=verdict_concept(decision="rejected", measure_type="dimming"))
    assert measures(cli)["led"]["state"] == "waiting"
    write_lights(445_500, no=verdict_concept(decision="rejected"))
    assert_everywhere(cli, "rejected", says=["Seen on site."])
    answer(cli, current_id(cli), "ola", "approve", "--overrule")
    assert measures(cli)["led"]["state"] == "approved"


@pytest.mark.parametrize("said_in", ["inbox", "concept"])
@pytest.mark.parametrize("claim", [1_300_000, 360_855])
def test_a_new_claim_expects_what_the_expert_expected(cli, said_in, claim):
    concepts = {"seen": verdict_concept(0.81)} if said_in == "concept" else {}
    write_lights(445_500, **concepts)
    if said_in == "inbox":
        answer(cli, current_id(cli), "kari", "adjust", "--rate", "0,81")
    write_lights(claim, **concepts)
    assert assert_everywhere(cli, "waiting", 360_855, "borrowed")["claimed"] == claim


def test_a_rate_is_borrowed_only_for_the_same_type_in_the_same_project(cli):
    tunnel = approach("led", "EL", measure_type="led"), approach("more", "HEAT", measure_type="LED")
    write_project("tunnel", *tunnel, approach("fans", "EL", measure_type="fans"))
    write_project("school", approach("lamps", "EL", measure_type="led"))
    answer(cli, measures(cli)["led"]["verdict_id"], "kari", "adjust", "--rate", "0,5")
    assert {name: (each["expected"], each["basis"]) for name, each in measures(cli).items()} == {
        "led": (15_000, "expert"),
        "more": (15_000, "borrowed"),
        "fans": (30_000, "unreviewed"),
        "lamps": (30_000, "unreviewed"),
    }
    assert list(measures(cli, "bundles/school")) == ["lamps"]


def test_the_gate_leaves_a_models_proposal_current_and_asks_nobody_twice(cli):
    write_lights(400_000)
    model_run(cli)
    proposal = model_run(cli)
    led = assert_everywhere(cli, "waiting", 445_500, "unreviewed")
    assert (led["verdict_id"], led["run_id"]) == (proposal, "run-002")
    assert Path("build/comment.md").read_text("utf-8").count("/verdict ") == 1
    assert cli("gate").code == 0
    assert "The last run: run-002" in content(SITE / "a/index.html").text


def test_new_prices_outdate_a_models_proposal(cli):
    write_lights()
    answer(cli, model_run(cli), "kari", "approve")
    write_lights(price=1.2)
    assert_everywhere(cli, "outdated", says=["the unit cost of EL was 1 and is now 1.2"])


def test_with_new_prices_a_mandates_proposal_is_settled_afresh_and_waits_once(cli, settle):
    write_lights(445_500)
    before = settle("a")["led"]["verdict_id"]
    answer(cli, before, "kari", "approve")
    write_lights(445_500, price=1.2)
    led = assert_everywhere(cli, "waiting", 445_500, "unreviewed")
    assert led["verdict_id"] != before
    answer(cli, led["verdict_id"], "kari", "approve")
    assert measures(cli)["led"]["state"] == "approved"


@pytest.mark.parametrize(
    ("lamps", "changes"),
    [
        (f"A new opening.\n\n{LAMPS}", []),
        (LAMPS.replace("Each saves", "Every one of them will save"), []),
        (LAMPS.replace("44 W.", "40 W. A sign takes 44 W."), ["was 44 W and is now 40 W"]),
        (LAMPS.replace("Each saves 44 W.", ""), ["no longer holds the figure 44 W"]),
    ],
)
def test_a_changed_figure_outdates_it_and_new_wording_does_not(cli, lamps, changes):
    write_lights()
    model_run(cli)
    write_lights(lamps=lamps)
    led = measures(cli)["led"]
    assert led["state"] == ("outdated" if changes else "waiting")
    assert [want in got for want, got in zip(changes, led["changes"], strict=True)] == [True] * len(
        changes
    )


def test_a_deleted_bundles_measures_are_outdated(cli):
    write_project("b")
    write_lights()
    answer(cli, model_run(cli), "kari", "approve")
    shutil.rmtree("bundles/a")
    assert_everywhere(cli, "outdated", says=["its bundle a is gone"])
    shutil.rmtree("bundles/b")
    Path("bundles/.gitkeep").touch()
    assert measures(cli)["led"]["state"] == "outdated"


def test_an_approval_does_not_save_a_failed_proposal(cli):
    write_lights(4_000_000)
    assert_everywhere(cli, "failed")
    answer(cli, current_id(cli), "kari", "approve")
    assert (measures(cli)["led"]["state"], cli("pending").out) == ("failed", "")


def test_above_the_ceiling_it_waits_and_counts_once_it_is_approved(cli):
    write_lights()
    half = {"id": "led", "label": "New lamps", "affected_codes": ["EL"]}
    half["calculation"] = "4386150 kWh * 1.0 NOK/kWh * 0.4"
    write_files("bundles/a", {"mandate.json": mandate(half)})
    assert assert_everywhere(cli, "waiting", 1_754_460, "unreviewed")["above_ceiling"]
    answer(cli, current_id(cli), "kari", "approve")
    assert_everywhere(cli, "approved", 1_754_460, "expert")


def record_result(name, saving, **more):
    (proposal,) = (m.summary for m in Workspace.open().portfolio().measures if m.key[1] == name)
    shares = [MeasuredShare(proposal=proposal, saving=saving, expected=proposal.claimed_saving_nok)]
    rate, now = saving / proposal.claimed_saving_nok, datetime.now(UTC)
    result = MeasuredResult(
        measures=shares, saving=saving, rate=rate, by="ola", given_at=now, **more
    )
    Inbox(Path("ledger/inbox")).add(result)


def test_a_measured_result_comes_before_everything(cli):
    write_lights(445_500)
    answer(cli, current_id(cli), "kari", "reject")
    record_result("led", 300_000)
    write_lights(445_500, price=1.2)
    assert_everywhere(cli, "measured", 300_000, "measured")


@pytest.mark.parametrize(
    ("saving", "teaches", "expected"),
    [(6_000, True, 6_000), (-300, True, 0), (6_000, False, 15_000)],
)
def test_a_measured_rate_is_borrowed_before_an_experts(cli, saving, teaches, expected):
    write_project("a", *(approach(name, "EL", measure_type="led") for name in "xyz"))
    answer(cli, measures(cli)["x"]["verdict_id"], "kari", "adjust", "--rate", "0,5")
    record_result("y", saving, teaches_a_rate=teaches)
    found = measures(cli)
    assert (found["y"]["expected"], found["z"]["expected"]) == (saving, expected)


def test_the_systems_own_proposals_are_one_measure_for_each_type_and_set_of_codes(cli):
    write_project("a")
    for measure_type, code, share in (("led", "EL", 0.1), ("LED", "EL", 0.2), ("led", "HEAT", 0.1)):
        proposal = {
            "measure": "Use less",
            "measure_type": measure_type,
            "affected_items": [{"code": code}],
            "calculation": {"expression": f"300000 * {share}", "inputs": []},
        }
        script = {"proposer": [proposal], "checker": [{"verdict": "approve", "reason": "Yes."}]}
        write_files(".", {"script.json": script})
        assert cli("run", "A", "--scripted-replies", "script.json").code == 0
    assert {name: each["claimed"] for name, each in measures(cli).items()} == {
        "own-proposal:led:EL": 60_000,
        "own-proposal:led:HEAT": 30_000,
    }


def test_portfolio_writes_nothing_and_fails_where_a_mandate_cannot_be_settled(cli):
    write_lights(445_500)
    before = sorted(Path().rglob("*"))
    assert (cli("portfolio").code, sorted(Path().rglob("*"))) == (0, before)
    write_files("bundles/a", {"index.md": "[Gone](gone.md)"})
    result = cli("portfolio")
    assert (result.code, "The mandate of a was not settled" in result.err) == (1, True)


def test_the_approval_of_a_failed_proposal_is_not_promoted(cli):
    write_lights(claim=4_000_000)
    failed = current_id(cli)
    answer(cli, failed, "kari", "approve")
    refusal = cli("promote", failed)
    assert (refusal.code, list(Path("bundles/a").glob("verdict-*"))) == (1, [])
    assert "did not pass the checks" in refusal.err
