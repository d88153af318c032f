"""The benchmark of approaches with known savings gives each kind of answer its own score."""

import json

from benchmarks.models import APPROACHES, scores_of, settle
from tests.models.server import APPROVE, REJECT


def saved(formula, citation):
    return {"saved": formula, "citations": [citation]}


def test_a_right_a_wrong_an_assumed_a_refused_and_a_missing_saving_are_told_apart(server):
    server.replies = [
        saved("unknown", "additive.md"),
        *(saved("3.5 %", "driving.md"), APPROVE),
        *(saved("1.5 kW * 1250 hours", "heaters.md"), APPROVE),
        *(saved("7 %", "wash.md"), APPROVE),
        *(saved("2 hours * 276", "workshop.md"), REJECT),
        saved("unknown", "radio.md"),
    ]
    flags = ["--base-url", server.url, "--max-rounds", "1"]
    settlement = settle(APPROACHES / "tuning/bus-depot", flags)
    answers = json.loads((APPROACHES / "tuning/answers.json").read_text("utf-8"))["bus-depot"]
    assert [score.result for score in scores_of(settlement, answers)] == [
        "rightly declined",
        "right and traced",
        "wrong and traced",
        "assumed",
        "rejected",
        "wrongly declined",
    ]


def test_a_bundle_among_many_concepts_has_to_be_searched(server):
    server.answer = lambda _: saved("unknown", "shelves.md")
    flags = ["--base-url", server.url, "--max-rounds", "1"]
    [first, *_] = settle(APPROACHES / "tuning/library", flags, among=300)["approaches"]
    assert "having read 0 of 307 concepts" in first["reason"]
