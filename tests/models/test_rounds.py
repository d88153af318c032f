import json
from pathlib import Path

import pytest

from tests.models.server import APPROVE, LED, REJECT, UNSUPPORTED

ONE = ("--mandate", "one.json")
TOO_MUCH = {**LED, "claimed_saving_nok": 240000}
FORMULA = {"measure": "LED", "citations": ["led-retrofit.md"]}
FORMULA["affected_items"] = [{"code": "ENERGI-TOTAL-EL", "saving": ""}]
pytestmark = pytest.mark.usefixtures("micro")


def lines(result):
    return result.json["settlement"]["approaches"]


def test_an_approved_proposal_is_validated_and_recorded(scripted):
    result = scripted(*ONE, proposer=[LED], checker=[APPROVE])
    outcome = json.loads(Path("ledger/outbox/run-001-led-retrofit-outcome.json").read_text())
    assert result.code == 0
    assert (outcome["outcome_type"], outcome["evidence"]) == ("validated", "traced")
    assert outcome["checker_verdict"] == "approve"
    assert outcome["provenance"]["mode"] == "scripted"
    assert outcome["provenance"]["external_calls"] == []
    assert list(outcome["tokens_by_role"]) == ["proposer", "checker"]
    assert sorted(path.name for path in Path("ledger/outbox").iterdir()) == [
        "run-001-led-retrofit-outcome.json",
        "run-001-led-retrofit-proposal.json",
        "run-001-runconfig.json",
        "run-001-settlement.json",
    ]


def test_no_checker_is_asked_about_what_the_validator_rejects(scripted):
    result = scripted(*ONE, "--max-rounds", 2, proposer=[TOO_MUCH] * 3, checker=[APPROVE])
    [outcome] = result.json["outcomes"]
    assert outcome["reason"].endswith("= 30000, not 240000")
    assert outcome["checker_verdict"] is None
    assert [attempt["round"] for attempt in outcome["attempts"]] == [1, 2]
    assert "1 scripted reply of the checker went unused" in result.err


def test_a_model_need_give_only_codes_citations_and_a_formula(scripted):
    draft = FORMULA | {"calculation": "200 * 60 W * 2,500 hours * 1.00 NOK/kWh"}
    [line] = lines(scripted(*ONE, proposer=[draft], checker=[APPROVE]))
    assert (line["evidence"], line["claimed_saving_nok"]) == ("traced", 30000)


def test_a_saving_above_the_ceiling_is_not_retried(scripted):
    draft = FORMULA | {"calculation": "300000 kWh * 1.00 NOK/kWh"}
    [outcome] = scripted(*ONE, proposer=[draft, LED], checker=[APPROVE]).json["outcomes"]
    assert (outcome["outcome_type"], outcome["evidence"]) == ("rejected", "traced")
    assert (outcome["above_ceiling"], len(outcome["attempts"])) == (True, 1)


def test_the_checker_can_reject_what_the_validator_passed(scripted):
    [outcome] = scripted(*ONE, "--max-rounds", 1, proposer=[LED], checker=[REJECT]).json["outcomes"]
    assert (outcome["outcome_type"], outcome["evidence"]) == ("rejected", None)
    assert outcome["reason"] == "the checker rejected it: The hours are only estimated."
    assert outcome["provenance"]["validator_decision"] == "validated"


def test_the_proposer_is_told_who_rejected_each_round_and_why(live, server):
    server.replies = [TOO_MUCH, LED, REJECT]
    [outcome] = live(*ONE).json["outcomes"]
    told = server.requests[3].text
    assert "Round 1: the validator rejected it, so no checker saw it: the calculation" in told
    assert "Round 2: the figures held, but the checker rejected the reasoning: The hours" in told
    assert REJECT["reason"] in server.requests[4].text  # the checker is reminded too
    assert outcome["outcome_type"] == "validated"
    assert [a["checker_verdict"] for a in outcome["attempts"]] == [None, "reject", "approve"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"affected_items": [{"code": "X", "quantity": 1, "unit_cost": 1}]}, "unknown cost code"),
        ({"calculation": None}, "gives no calculation"),
        ({"citations": ["invented.md"]}, "is not a concept"),
        ({"claimed_saving_nok": 40000}, "does not add up"),
    ],
)
def test_a_faulty_proposal_is_rejected(scripted, change, reason):
    [line] = lines(scripted(*ONE, proposer=[{**LED, **change}], checker=[APPROVE]))
    assert line["status"] == "rejected"
    assert reason in line["reason"]


def test_a_ceiling_rejection_stands_when_the_proposer_then_declines(scripted):
    [line] = lines(scripted(*ONE, proposer=[{**TOO_MUCH, "calculation": None}, UNSUPPORTED]))
    assert (line["status"], "exceeds the ceiling of" in line["reason"]) == ("rejected", True)
    uncalculated = {**LED, "calculation": None}
    [line] = lines(scripted(*ONE, proposer=[uncalculated, UNSUPPORTED]))
    assert (line["status"], "found no support" in line["reason"]) == ("not-evaluated", True)


def test_the_proposer_may_decline(scripted):
    filled = {**UNSUPPORTED, "measure": "", "calculation": {"expression": "", "inputs": []}}
    result = scripted(*ONE, proposer=[filled])
    [line] = lines(result)
    assert (line["status"], line["unfinished"], result.code) == ("not-evaluated", False, 0)
    assert UNSUPPORTED["rationale"] in line["reason"]
    assert result.json["outcomes"] == result.json["parse_failures"] == []


@pytest.mark.parametrize("checker", [[], ["Looks fine."] * 3, [{"verdict": "maybe"}] * 3])
def test_nothing_is_validated_without_the_checkers_yes(scripted, checker):
    [line] = lines(scripted(*ONE, proposer=[LED], checker=checker))
    assert line["status"] == "not-evaluated"
    assert "no checker has reviewed" in line["reason"]
    assert len(line["work"]["attempts"]) == 1


def test_every_approach_gets_a_line_and_scripts_are_named(cli, scripted):
    scripted(proposer=[LED, UNSUPPORTED], checker=[APPROVE])
    out = cli("run", "--bundle-dir", "b", "--scripted-replies", "script.json").out
    assert "led-retrofit  VALIDATED      30 000 NOK" in out
    assert "own-proposal  NOT EVALUATED  the script has no more replies for the proposer" in out
    assert "scripted replies, not a model's" in out
    assert "Contacts:    no external services" in out
    assert "200 * 60 W * 2500 h/year / 1000 * 1 NOK/kWh = 30 000 NOK a year" in out.replace(
        "×", "*"
    )


def test_prompts_share_their_start_and_hold_the_description_verbatim(live, server):
    mandate = json.loads(Path("b/mandate.json").read_text())
    mandate["approaches"][0]["description"] = words = "Bytt «alt» {{ 1+1 }} <b>nå</b>\n  & mål"
    Path("b/mandate.json").write_text(json.dumps(mandate))
    live()
    proposers = [request for request in server.requests if request.role == "proposer"]
    first, second, own = (request.body for request in proposers[:2] + proposers[-1:])
    assert first["messages"][:-1] == second["messages"][:-1]
    assert first["response_format"] == second["response_format"]
    start = first["messages"][0]["content"].partition("# Your role")[0]
    assert "</bundle>" in start
    assert own["messages"][0]["content"].startswith(start)
    assert words in proposers[0].text
    assert all(mandate["success_criteria"] not in request.text for request in server.requests)


def test_the_model_reads_what_context_prints(cli, live, server):
    live(*ONE)
    assert cli("context", "b").out.strip() in server.requests[0].text


def test_one_accepted_proposal_takes_under_4800_tokens_of_three_bytes(live, server):
    result = live(*ONE)
    assert lines(result)[0]["status"] == "validated"
    usage = result.json["outcomes"][0]["token_usage"]
    assert usage["input_tokens"] + usage["output_tokens"] == server.billed < 4800


@pytest.mark.parametrize(
    "flags",
    [
        ("--scripted-replies", "s.json", "--model", "m"),
        ("--scripted-replies", "s.json", "--live-dry-run"),
        ("--proposals-from-mandate", "--profile", "local"),
        ("--proposals-from-mandate", "--mcp-config", "m.json"),
        ("--live-dry-run", "--resume"),
        ("--scripted-replies", "s.json", "--resume", "a", "--run-id", "b"),
    ],
)
def test_flags_that_cannot_work_together_are_refused(cli, flags):
    assert cli("run", "--bundle-dir", "b", *flags).code == 2
