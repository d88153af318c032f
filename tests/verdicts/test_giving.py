"""`pending` and `verdict`."""

from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.formats.verdict import ProposalSummary, parse_rate
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.new_verdict import verdict_on
from tests.models.server import Http, ModelServer
from tests.support import write_files
from tests.verdicts.conftest import approach, inbox_files, stored, write_project

NO_RATES = "81", "0", "-0.5", "0,81%", "1,2%", "201%", "nan", "1e-1"
TEXT = "Hei!\r\nTiltaket er greit, men regn med 81 % – brukstiden er ikke målt.\r\n"


def test_pending_lists_each_unanswered_proposal_once_rejected_ones_too(cli, settle, give):
    write_project("a", approach("led", "EL"), approach("greedy", "EL", claim=200_000))
    settle("a")
    led, greedy = settle("a").values()
    assert sorted(cli("pending").out.splitlines(), key=len) == [
        f"run-002 {greedy['verdict_id']} rejected [greedy]"
        " | Measure greedy | failed: 200 000 NOK a year claimed, which does not count",
        f"run-002 {led['verdict_id']} validated [led] ceiling-only"
        " | Measure led | waiting: 30 000 NOK a year claimed; 30 000 NOK expected (unreviewed)",
    ]
    give(greedy, "reject")
    assert "greedy" not in cli("pending").out
    assert "1 of 2 proposals wait" in cli("pending").err


def test_a_changed_price_waits_for_a_new_verdict(cli, settle, give, led):
    give(led, "approve")
    baseline = Path("bundles/a/cost-baseline.json")
    baseline.write_text(baseline.read_text().replace("1.0", "1.01"))
    assert settle("a")["led"]["verdict_id"] in cli("pending").out


def test_each_code_goes_to_the_experts_of_its_longest_prefix(cli, settle):
    codes = "EL-ROAD-1", "EL-2", "HEAT"
    approaches = [approach(c.lower(), c) for c in codes] + [approach("both", *codes[:2])]
    write_project("a", *approaches, codes=codes)
    Path("bundlegate.toml").write_text('[experts]\n"EL-" = "@one"\n"EL-ROAD" = ["two", "three"]\n')
    settle("a")
    listed = cli("pending", "--format", "json").json["pending"]
    assert {each["approach_id"]: each["experts"] for each in listed} == {
        "el-road-1": ["two", "three"],
        "el-2": ["one"],
        "heat": [],
        "both": ["two", "three", "one"],
    }
    assert "[heat] ceiling-only -> unrouted" in cli("pending").out


@pytest.mark.parametrize("who", ["3", "[3]", "{name = 'x'}"])
def test_an_expert_that_is_no_name_is_refused_in_plain_words(cli, who):
    Path("bundlegate.toml").write_text(f"experts.EL = {who}")
    assert cli("pending").err == "bundlegate.toml: experts.EL[0]: must be text in quotes\n"


def test_a_named_outbox_must_exist_and_differ_from_the_inbox(cli, led):
    assert cli("pending", "--outbox-dir", "outbx") == (1, "", "there is no outbox at outbx\n")
    assert cli("run", "A", "--outbox-dir", "x", "--verdict-dir", "./x").code == 2


def test_a_damaged_outcome_is_named(cli, led):
    Path("ledger/outbox/run-001-led-outcome.json").write_text("{")
    result = cli("pending")
    assert (result.code, "run-001-led-outcome.json" in result.err) == (1, True)


@pytest.mark.parametrize("rate", ["0.81", "0,81", "81%", " 81 % ", "81\u00a0%", ",81", "81,0%"])
def test_a_rate_is_read_however_it_is_spelt(cli, led, rate):
    prefix = led["verdict_id"][:4].upper()
    assert cli("verdict", prefix, "adjust", "--rate", rate, "--reason", "Målt").code == 0
    (verdict,) = map(stored, inbox_files())
    assert (verdict["realization_rate"], verdict["reason"]) == (0.81, "Målt")
    assert verdict["proposal"]["affected_codes"] == ["EL"]


@pytest.mark.parametrize(("typed", "advice"), [("81", "mean 81%"), ("1,2 %", "120% or 0.012")])
def test_a_slip_in_a_rate_is_told_what_to_write(cli, led, typed, advice):
    assert advice in cli("verdict", led["verdict_id"], "adjust", "--reason=x", "--rate", typed).err


@given(st.integers(3, 200))
def test_a_share_and_its_percentage_are_one_rate(percent):
    share = Decimal(percent) / 100
    assert parse_rate(f"{percent}%") == parse_rate(str(share).replace(".", ",")) == share


@pytest.mark.parametrize(
    ("code", "words"),
    [
        *((1, f"adjust --reason x --rate={rate}") for rate in NO_RATES),
        (2, "adjust --reason x"),
        (2, "reject --reason x --rate 0.5"),
        (2, "reject"),
        (2, "approve --reason x --model m"),
        (2, "approve --from-text note.txt"),
        (1, "confirm"),
    ],
)
def test_a_verdict_that_does_not_hold_is_not_recorded(cli, led, code, words):
    assert cli("verdict", led["verdict_id"], *words.split()).code == code
    assert not inbox_files()


def test_an_id_must_name_one_proposal(cli, settle):
    write_project("a", *(approach(f"n{n}", "EL") for n in range(17)))
    firsts = [outcome["verdict_id"][0] for outcome in settle("a").values()]
    shared = max(firsts, key=firsts.count)
    assert "several proposals" in cli("verdict", shared, "approve", "--reason", "x").err
    assert "17 looked at" in cli("verdict", "zz", "approve", "--reason", "x").err


def test_a_later_verdict_supersedes_and_keeps_the_earlier(settle, give, led):
    give(led, "adjust", rate="0.5")
    (first,) = inbox_files()
    write_files(".", {first: stored(first) | {"given_at": "2999-01-01T00:00:00Z"}})  # a fast clock
    give(led, "adjust", rate="0.9")
    assert len(inbox_files()) == 2
    assert settle("a")["led"]["expected_saving"]["expected_saving_nok"] == 27_000


def test_a_replayed_event_is_recorded_once_even_after_another_run(settle, led):
    said = {"rate": "0,81", "by": "x", "given_at": datetime(2027, 1, 1, tzinfo=UTC), "origin": "7"}
    subjects = (ProposalSummary(**outcome["subject"]) for outcome in (led, settle("a")["led"]))
    inbox = Inbox(Path("ledger/inbox"))
    assert [inbox.add(verdict_on(each, "adjust", **said)) for each in subjects] == [True, False]


def draft(cli, led, *replies):
    write_files(".", {"note.txt": TEXT, "script.json": {"drafter": replies}})
    flags = "--from-text", "note.txt", "--scripted-replies", "script.json", "--by", "expert"
    return cli("verdict", led["verdict_id"], *flags)


def test_a_draft_keeps_the_text_and_counts_only_once_confirmed(cli, settle, led):
    assert "DRAFT" in draft(cli, led, {"answer": "adjust", "rate": "81 %", "reason": "Umålt"}).out
    assert stored(inbox_files()[0])["source_text"] == TEXT
    assert "a draft awaits confirmation" in cli("pending").out
    assert settle("a")["led"]["provenance"]["prior_verdicts"] == []
    assert "nobody has confirmed" in cli("promote", led["verdict_id"]).err

    assert cli("verdict", led["verdict_id"], "confirm").code == 0
    expected = settle("a")["led"]["expected_saving"]
    assert (expected["expected_saving_nok"], expected["rate_from"]["by"]) == (24_300, "expert")
    assert cli("pending").out == ""


def test_a_draft_on_an_answered_proposal_is_not_forgotten_and_keeps_its_rate(cli, give, led):
    give(led, "reject")
    said = draft(cli, led, {"answer": "approve", "rate": "0,8", "reason": "Ja, men 80 %"})
    assert "24 000 NOK a year expected" in said.out
    assert f"verdict {led['verdict_id']} confirm" in cli("pending").err


@pytest.mark.parametrize("reply", [{"answer": "unclear"}, {"answer": "adjust"}, "no JSON"])
def test_no_draft_is_guessed(cli, led, reply):
    assert draft(cli, led, reply).code == 1
    assert not inbox_files()


def test_a_failing_model_is_a_service_failure(cli, led):
    write_files(".", {"note.txt": TEXT})
    with ModelServer() as server:
        server.replies = [Http(401, {"error": {"message": "no"}})]
        flags = "--from-text", "note.txt", "--base-url", server.url
        assert cli("verdict", led["verdict_id"], *flags).code == 3
    assert "brukstiden er ikke målt" in server.requests[0].text
