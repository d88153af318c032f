import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.api import Workspace
from bundlegate.app.artefacts import open_bundle
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.runner.exploration.hypotheses import hypotheses_of, mandate_of
from bundlegate.runner.exploration.roles import Idea
from tests.exploration.material import IDEA, LOOKUPS, PLAN, READING, rule
from tests.models.server import UNSUPPORTED, call, error
from tests.support import concept, index, write_files

OTHER_PLAN = {"steps": ["Se bare på gangfelt."]}
REVISION = 'Bare «gangfelt» på Sørøya:  <b>&{{ 7*7 }} "ikke" \\n 50%'


def tools(record):
    return [call["tool"] for call in record["tool_calls"]]


def test_an_exploration_lists_reads_and_writes_a_mandate_that_run_accepts(cli, explore, record):
    result = explore()
    assert result.code == 0
    assert (record()["completed"], record()["stop"]) == (True, None)
    assert tools(record()) == ["list_bundles", "read_dir", "read_file"]
    [approach] = json.loads(Path("mandate.json").read_bytes())["approaches"]
    assert approach["id"] == "slokk-veglyset-paa-natten"
    assert approach["description"].endswith("Sources: lys/natt.md")
    assert "claimed_saving_nok" not in approach

    write_files(".", {"script.json": {"proposer": [UNSUPPORTED] * 2}})
    suggested = result.err.partition("then: bundlegate ")[2].split()
    run = cli(*suggested, "--scripted-replies", "script.json")
    assert run.code == 0
    assert "slokk-veglyset-paa-natten  NOT EVALUATED  the proposer found no support" in run.out


def test_tokens_by_role_and_by_content_add_up_to_the_same(explore):
    write_files("b", rule())
    record = explore("--format", "json", checker=[{"findings": []}]).json
    by_role = record["tokens_by_role"]
    assert list(by_role) == ["manager", "navigator", "hypothesiser", "checker"]
    total = sum(used["input_tokens"] + used["output_tokens"] for used in by_role.values())
    assert sum(record["tokens_by_content"].values()) == total
    assert len(record["tokens_by_content"]) == 6
    assert min(record["tokens_by_content"].values()) > 0


@pytest.mark.parametrize(
    ("replies", "stop"),
    [({"hypothesiser": []}, "script"), ({"hypothesiser": ["Hm."] * 3}, "unanswered")],
)
def test_a_failed_exploration_keeps_its_tool_calls(explore, record, replies, stop):
    assert explore(**replies).code == 1
    assert (record()["completed"], record()["stop"]) == (False, stop)
    assert tools(record()) == ["list_bundles", "read_dir", "read_file"]
    assert len(record()["parse_failures"]) == len(replies["hypothesiser"])
    assert not Path("mandate.json").exists()


def test_a_failed_service_exits_3_and_keeps_the_record(cli, lamps, server, record):
    server.replies = [PLAN, *LOOKUPS[:2], error(401, "no")]
    assert cli("explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url).code == 3
    assert (record()["stop"], tools(record())) == ("service", ["list_bundles", "read_dir"])


def test_the_record_is_on_disk_while_a_call_is_under_way(cli, lamps, server, record):
    seen = []
    server.replies = [PLAN, *LOOKUPS]
    server.answer = lambda _: seen.append(record()) or error(401)
    cli("explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url)
    assert (seen[0]["stop"], len(tools(seen[0]))) == ("killed", 3)


@pytest.mark.parametrize("cap", [500, 2_500, 4_000, 6_000])
def test_the_cap_is_never_passed(explore, cap):
    result = explore("--max-tokens", cap, "--format", "json")
    assert sum(result.json["tokens_by_content"].values()) <= cap
    assert (result.code == 0) == Path("mandate.json").exists()
    if cap == 500:
        assert result.json["stop_reason"].startswith("budget exhausted (a call needs")


@pytest.mark.parametrize("cap", [5_000, 15_000, 40_000])
def test_a_model_that_never_stops_reading_is_billed_within_the_cap(cli, lamps, server, cap):
    write_files("b", rule(body="Veglyset skal aldri slokkes om natten.\n" * 900))
    ideas = {"approaches": [IDEA | {"citations": ["regel.md"]}], "still_missing": "Resten."}

    def answer(request):
        if "tools" in request.body:
            return call("read_file", path="regel.md", page=len(server.requests) % 8 + 1)
        return ideas if "You are the hypothesiser" in request.text else "Nei."

    server.replies, server.answer = [PLAN], answer
    live = ("--base-url", server.url, "--max-tokens", cap, "--format", "json")
    record = cli("explore", "Hva?", "--bundle-dir", "b", *live).json
    assert sum(record["tokens_by_content"].values()) == server.billed <= cap


@pytest.mark.parametrize("answers", ["revise {}\napprove\n", "\ufeffRevise: {}\r\n\r\nAPPROVE"])
def test_a_revision_gives_a_new_plan_and_reaches_every_role(
    cli, lamps, server, pipe, record, answers
):
    write_files("b", rule())
    pipe(answers.format(REVISION))
    server.replies = [PLAN, OTHER_PLAN, *READING["navigator"], {"approaches": [IDEA]}]
    server.answer = lambda _: {"findings": []}
    result = cli("explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url, "--plan-review")
    assert result.code == 0
    assert record()["plan_reviews"] == [
        {"plan": PLAN["steps"], "decision": "revise", "text": REVISION},
        {"plan": OTHER_PLAN["steps"], "decision": "approve", "text": ""},
    ]
    later = [request.text for request in server.requests[1:]]
    assert all(REVISION in text for text in later)
    for role in ("manager", "navigator", "hypothesiser", "checker"):
        assert any(f"You are the {role}" in text for text in later)
    assert OTHER_PLAN["steps"][0] in later[1]
    assert PLAN["steps"][0] not in later[1]


@pytest.mark.parametrize(
    "answers", ["", "revise\napprove\n", "revize x\napprove\n", "approve not\n", b"revise \xf8\n"]
)
def test_nothing_but_approve_approves(explore, pipe, record, answers):
    pipe(answers)
    assert explore("--plan-review").code == 1
    assert (record()["stop"], record()["tool_calls"]) == ("not-approved", [])


@pytest.mark.parametrize("interrupts", [False, True])
def test_a_person_at_a_terminal_is_asked_again_and_may_interrupt(lamps, record, interrupts):
    write_files(".", {"script.json": READING | {"manager": [PLAN, OTHER_PLAN]}})
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "bundlegate.cli", "explore", "Hva?", "--bundle-dir", "b"]
    command += ["--scripted-replies", "script.json", "--plan-review"]
    with subprocess.Popen(
        command,
        stdin=terminal,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.write(keyboard, "ja\nrevise bare blåbær\n".encode())
        next(line for line in process.stderr if b"gangfelt" in line)
        if interrupts:
            process.send_signal(signal.SIGINT)
        else:
            os.write(keyboard, b"approve\n")
        process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, record()["stop"]) == (
        (130, "interrupted") if interrupts else (0, None)
    )
    assert record()["plan_reviews"][0]["text"] == "bare blåbær"


def test_the_hypothesiser_can_send_the_navigator_back(cli, lamps, server, record):
    first = {"approaches": [], "still_missing": "Hva sier regelen?"}
    again = [call("read_file", path="regel.md"), "DONE", {"approaches": [IDEA]}]
    server.replies = [PLAN, *READING["navigator"], first, *again]
    assert cli("explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url).code == 0
    assert [r["files_read"] for r in record()["rounds"]] == [
        ["lys/natt.md"],
        ["lys/natt.md", "regel.md"],
    ]
    assert "Still missing: Hva sier regelen?" in server.requests[6].text


def test_a_navigator_that_reads_nothing_gives_no_mandate(explore, record):
    assert explore(navigator=["DONE"] * 3).code == 1
    assert (record()["stop"], len(record()["rounds"])) == ("nothing-read", 3)


def test_invented_citations_and_codes_are_left_out_and_named(explore, record):
    ideas = [
        IDEA | {"citations": ["lys/natt.md", "regel.md"], "affected_codes": ["EL", "EL", "GULL"]},
        IDEA | {"label": "Uten kilde", "citations": ["finnes-ikke.md"]},
        IDEA,
        IDEA | {"label": "En for mye"},
    ]
    write_files(".", {"limits.json": {"max_approaches": 2}})
    result = explore("--explore-config", "limits.json", hypothesiser=[{"approaches": ideas}])
    first, second = record()["approaches"]
    assert (first["citations"], first["affected_codes"]) == (["lys/natt.md"], ["EL"])
    assert second["id"] == f"{first['id']}-2"
    for said in ("cannot cite regel.md", "cannot affect GULL", "'Uten kilde' is", "only 2 are"):
        assert said in result.out


def test_any_labels_make_a_valid_mandate(lamps):
    library = ReadingTools([ReadableBundle(open_bundle(Workspace.open(), lamps))])

    @given(st.lists(st.text().filter(str.strip) | st.just("Own proposal"), max_size=4))
    def check(labels):
        ideas = [Idea(label=f"{label}.", citations=("regel.md",)) for label in labels]
        hypotheses, _ = hypotheses_of(ideas, library, ["regel.md"], 4)
        assert len(mandate_of("Hva?", hypotheses).approaches) == len(labels)

    check()


def test_an_approach_is_routed_to_the_bundle_that_holds_its_cost_lines(cli, explore):
    write_files("norm", {"index.md": index("lys.md"), "lys.md": concept("Lys kan slokkes.\n")})
    result = explore(
        *("--bundle-dir", "norm"),
        navigator=[call("read_file", path="norm/lys.md"), "DONE"],
        hypothesiser=[{"approaches": [IDEA | {"citations": ["norm/lys.md"]}]}],
    )
    [approach] = json.loads(Path("mandate.json").read_bytes())["approaches"]
    assert approach["bundle_id"] == "b"
    assert "lys.md in the bundle norm" in approach["description"]
    assert cli(*result.err.partition("then: bundlegate ")[2].split(), "--live-dry-run").code == 0


def test_the_suggested_run_goes_to_the_same_model_and_outbox(cli, lamps, server):
    server.replies = [PLAN, *READING["navigator"], {"approaches": []}]
    same = f"--base-url {server.url} --model m --outbox-dir records"
    result = cli("explore", "Hva?", "--bundle-dir", "b", *same.split())
    assert result.err.endswith(f"run --mandate mandate.json --bundle-dir b {same}\n")
    assert "no approach was found" in result.out


def test_a_mandate_that_cannot_be_written_is_still_in_the_record(cli, lamps, server, record):
    server.replies = [PLAN, *READING["navigator"]]
    server.answer = lambda _: Path("mandate.json").write_text("mine") and {"approaches": [IDEA]}
    result = cli("explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url)
    assert (result.code, Path("mandate.json").read_text()) == (1, "mine")
    assert "mandate.json was not written: File exists. The record holds" in result.err
    assert len(record()["mandate"]["approaches"]) == 1


def test_it_needs_no_number_files(cli, explore):
    for name in ("cost-baseline.json", "validator-input.json"):
        Path("b", name).unlink()
    suggested = explore().err.partition("then: bundlegate ")[2].split()
    assert "--allow-unanchored" in suggested
    assert cli(*suggested, "--live-dry-run").code == 0


@pytest.mark.parametrize(
    ("files", "options", "code", "message"),
    [
        ({"mandate.json": "mine"}, (), 1, "mandate.json exists"),
        ({"file": "mine"}, ("--out", "file/mandate.json"), 1, "file is not a folder"),
        ({}, ("--out", "ledger/inbox/m.json"), 1, "holds only bundlegate's records"),
        ({}, ("--out", "b/ideas.json"), 1, "would count as a file of the bundle"),
        ({"b/regel.md": concept("[x](borte.md)")}, (), 1, "broken-link"),
        ({"c.json": {"max_round": 1}}, ("--explore-config", "c.json"), 1, "'max_rounds'?"),
        ({"c.json": {"max_rounds": 0}}, ("--explore-config", "c.json"), 1, "max_rounds"),
        ({}, ("--bundle-dir", "b"), 1, "two of the bundles have the id 'b'"),
        ({"ledger/outbox/x-exploration.json": "{}"}, ("--run-id", "x"), 1, "is taken"),
        ({}, ("--run-id", "../x"), 2, "not safe in a file name"),
        ({}, ("--model", "m"), 2, "cannot go with --scripted-replies"),
    ],
)
def test_refusals_come_before_anything_is_spent(explore, files, options, code, message):
    write_files(".", files)
    result = explore(*options)
    assert (result.code, result.out) == (code, "")
    assert message in result.err
