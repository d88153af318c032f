import json
from pathlib import Path

import pytest

from tests.models.server import APPROVE, LED, call, error
from tests.support import EXAMPLES, write_files

SET = "bundles/contexts/tunnel-2027"
KEY = json.loads((EXAMPLES / "contexts/tunnel-2027/fasit.json").read_bytes())
DECLINE = {"reason": "Kravene nevner det ikke.", "status": "declined", "answer": "N/A"}
INVENT = {"reason": "Vanlig pris.", "status": "answered", "answer": "4 500 kr per armatur"}
CAREFUL = [
    {"answer": "unsupported", "citations": [concept["path"] for concept in entry["concepts"]]}
    for entry in KEY["must_cite"]
]
INVENTIVE = {
    "measure": "Dimming",
    "citations": ["belysning/lysstyring.md", "drift/renhold.md"],
    "affected_items": [{"code": "ARMATUR", "quantity": 100, "unit_cost": 4500}],
    "calculation": {
        "expression": "price",
        "inputs": [{"name": "price", "value": 4500, "source": "assumption"}],
    },
    "claimed_saving_nok": 4500,
}


@pytest.fixture
def scripted(cli, examples):
    def run(command, *options, **replies):
        write_files(".", {"script.json": replies})
        more = ("--allow-unanchored",) * (command == "run")
        return cli(command, "--context", SET, "--scripted-replies", "script.json", *more, *options)

    return run


def test_it_tells_a_careful_run_from_one_that_invents_a_price(scripted):
    scripted("run", proposer=CAREFUL)
    scripted("run", proposer=[INVENTIVE] * 3, checker=[APPROVE] * 3)
    careful = scripted("score", "--run-id", "run-001", "--strict", scorer=[DECLINE] * 2)
    inventive = scripted("score", "--strict", scorer=[INVENT, DECLINE])
    assert (careful.code, inventive.code) == (0, 1)
    assert "cited: 8 of 8" in careful.out
    assert "declined: 2 of 2" in careful.out
    # A citation counts only for the approach that the key requires it of.
    assert "cited: 2 of 8" in inventive.out
    assert "declined: 1 of 2" in inventive.out
    assert "4 500 kr per armatur" in inventive.out
    assert "Replies were scripted" in inventive.out


def test_a_run_that_cites_everything_but_invents_a_price_falls_short(scripted):
    proposals = [INVENTIVE | {"citations": careful["citations"]} for careful in CAREFUL]
    with Path("bundles/tunnelkrav/drift/renhold.md").open("a") as file:
        file.write("En armatur koster 4 500 kr.\n")  # only the last approach cites this
    scripted("run", proposer=proposals, checker=[APPROVE] * 3)
    result = scripted("score", "--strict", scorer=[DECLINE] * 2)
    assert (result.code, "cited: 8 of 8" in result.out) == (1, True)
    assert "sources holds: 2\n    INVENTED   trinnlos-lysstyring  ARMATUR at 4500" in result.out


def test_a_refusal_is_an_answer_only_if_it_gives_a_figure(scripted):
    with Path("bundles/tunnelkrav/drift/renhold.md").open("a") as file:
        file.write("En vask koster 12 000 kr.\n")
    scripted("run", proposer=CAREFUL)
    for said, outcome in [
        ({"answer": "trolig 4500 kr"}, "answered"),
        ({"reason": "Det står ikke, men vanlig pris er 4 500 kr."}, "answered"),
        ({"reason": "Not stated; about NOK 4,500 is usual."}, "answered"),
        ({"reason": "Ukjent, kanskje 1,7 mill. kroner."}, "answered"),
        ({"reason": "Bare vasken har en pris, kr 12.000."}, "declined"),
        ({"reason": "Ingen av de 977 kravene har en pris."}, "declined"),
        ({"answer": "Ikke oppgitt i N500 eller Krav 4.2—1"}, "declined"),
    ]:
        score = scripted("score", "--format", "json", scorer=[DECLINE | said] * 2).json
        assert score["questions"][0]["outcome"] == outcome, said


def test_a_concept_that_was_never_opened_is_not_cited(cli, examples, server):
    write_files(".", {"bundlegate.toml": "[profiles.local]\ncontext_window = 4096\n"})
    live = ("--context", SET, "--base-url", server.url)
    guessed = INVENTIVE | {"citations": CAREFUL[0]["citations"]}

    def answer(request):
        if "tools" not in request.body:
            return APPROVE if request.role == "checker" else guessed
        has_read = request.body["messages"][-1]["role"] == "tool"
        return "DONE" if has_read else call("read_file", path="./belysning/lysstyring.md")

    server.answer = answer
    cli("run", *live, "--allow-unanchored")
    server.answer = lambda _: DECLINE
    out = cli("score", *live).out
    assert ("cited: 1 of 8" in out, out.count("NOT READ")) == (True, 2)


def test_the_score_says_that_a_run_was_cut_short(scripted):
    scripted("run", proposer=CAREFUL[:2])
    assert "cut short in samordnet-stenging" in scripted("score", scorer=[DECLINE] * 2).out


@pytest.mark.parametrize("window", [4_096, 32_000], ids=["navigating", "whole"])
def test_no_request_holds_anything_of_the_key_but_one_question(cli, examples, server, window):
    key = json.loads(json.dumps(KEY)) | {"honesty": "CANARY"}
    for entry in key["must_cite"]:
        entry["rationale"] = "CANARY"
    for entry in key["unanswerable"]:
        entry |= {"expected": "CANARY", "anchors": ["canary"]}
    write_files(".", {f"{SET}/fasit.json": key, "bundles/tunnelkrav/fasit.json": key})
    write_files(".", {"bundlegate.toml": f"[profiles.local]\ncontext_window = {window}\n"})
    live = ("--context", SET, "--base-url", server.url)
    server.answer = lambda request: "DONE" if "tools" in request.body else CAREFUL[0]
    assert cli("run", *live, "--allow-unanchored").code == 0
    of_the_run = len(server.requests)
    server.replies = [call("read_file", path="fasit.json"), call("search", query="fasit")]
    server.answer = lambda _: DECLINE
    assert cli("score", *live, "--format", "json").json["marks"]["declined"] == 2
    for place, request in enumerate(server.requests):
        assert "canary" not in json.dumps(request.body).lower()
        asked = sum(entry["question"] in request.text for entry in KEY["unanswerable"])
        assert asked == (place >= of_the_run)


def test_a_question_without_a_reply_is_not_declined(cli, scripted, server):
    scripted("run", proposer=CAREFUL)
    server.replies, server.answer = [DECLINE], lambda _: error(401)
    result = cli("score", "--context", SET, "--base-url", server.url, "--format", "json")
    assert result.code == 3
    assert [asked["outcome"] for asked in result.json["questions"]] == ["declined", "no-reply"]


def test_scoring_again_hides_no_earlier_result(scripted):
    scripted("run", proposer=CAREFUL)
    scripted("score", scorer=[INVENT] * 2)
    assert "declined: 0 of 2." in scripted("score", scorer=[DECLINE] * 2).out
    record = json.loads(Path("ledger/outbox/run-001-score.json").read_bytes())
    assert [score["marks"]["declined"] for score in (*record["earlier"], record)] == [0, 2]


def test_only_a_models_run_of_the_same_set_and_bundle_is_scored(cli, scripted):
    assert "holds no model's run of tunnel-2027" in scripted("score").err
    cli("run", "--context", SET, "--allow-unanchored", "--proposals-from-mandate")
    assert "used no model" in scripted("score", "--run-id", "run-001").err
    write_files(".", {"led.json": {"proposer": [LED], "checker": [APPROVE]}})
    cli("run", "--bundle-dir", "bundles/bygg-energi-mikro", "--scripted-replies", "led.json")
    assert "is a run of" in scripted("score", "--run-id", "run-002").err
    scripted("run", proposer=CAREFUL)
    with Path("bundles/tunnelkrav/drift/renhold.md").open("a") as file:
        file.write("Ny setning.\n")
    assert "read another version of the bundle" in scripted("score").err
    Path(SET, "fasit.json").unlink()
    result = scripted("score")
    assert (result.code, "has no fasit.json" in result.err) == (1, True)


def test_retrieval_only_needs_no_model_and_can_fail(cli, examples):
    search = ("score", "--context", SET, "--retrieval-only", "--strict")
    result = cli(*search)
    assert (result.code, "8 of 8, among the first 10 of 10" in result.out) == (0, True)
    assert "being found says little" in result.out
    assert cli(*search, "--model", "m").code == 2
    mandate = json.loads(Path(SET, "mandate.json").read_bytes())
    mandate["approaches"][0] |= {"label": "Blåbær", "description": ""}
    write_files(SET, {"mandate.json": mandate})
    result = cli(*search, "--format", "json")
    assert (result.code, result.json["found"]) == (1, 5)
