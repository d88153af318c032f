"""Whatever a server does, through the real SDK, a run ends in a complete settlement."""

import errno
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.models.ollama import free_port
from tests.models.server import APPROVE, HANG, LED, UNSUPPORTED, Completion, Http, error, sound
from tests.verdicts.conftest import write_project

ONE = ("--mandate", "one.json")
APPROACHES = ["led-retrofit", "driftsavtale", "own-proposal"]
OUTBOX = Path("ledger/outbox")
PROSE = "I think that LED lighting would save about 30,000 NOK."
OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."


def settlement(run_id="run-001"):
    return json.loads((OUTBOX / f"{run_id}-settlement.json").read_text())


def statuses():
    return [line["status"] for line in settlement()["approaches"]]


def usage(**tokens):
    return Completion(LED, usage=tokens)


FAILURES = {
    "prose": (PROSE, 0, "none of the proposer's 3 replies parsed", 9),
    "empty": (Completion(None), 0, "it is empty", 9),
    "truncated": (Completion('{"measure": "LE', "length"), 0, "cut off", 9),
    "half an emoji": (Completion('{"measure": "\ud83d', "length"), 0, "cut off", 9),
    "escaped half": (json.dumps({**LED, "rationale": "\ud83d"}), 0, "replies parsed", 9),
    "endless thinking": ("<think>Let me see", 0, "not a JSON object", 9),
    "not a number": (json.dumps({**LED, "claimed_saving_nok": float("nan")}), 0, "finite", 9),
    "refusal": (Completion(None, message={"refusal": "I cannot."}), 0, "refused: I cannot.", 3),
    "filtered reply": (Completion(None, "content_filter"), 0, "content filter", 3),
    "filtered prompt": (error(400, "Filtered", code="content_filter"), 0, "content filter", 3),
    "401": (error(401, "Incorrect API key"), 3, "refused access (HTTP 401", 1),
    "404": (error(404, "model 'x' not found"), 3, "model 'x' not found", 1),
    "429": (error(429, "Slow down", {"Retry-After": "0"}), 3, "rate limited", 5),
    "429 for long": (error(429, "", {"Retry-After": "3600"}), 3, "pause of 3600 s", 1),
    "quota": (error(429, "Pay", code="insufficient_quota"), 3, "quota is exhausted", 1),
    "500": (error(500, "Oops"), 3, "failed (HTTP 500: Oops)", 3),
    "hang": (HANG, 3, "gave no answer in 1 s", 1),
    "html": (Http(200, "<html>Sign in</html>"), 3, "no model reply", 1),
    "error with 200": (error(200, "Upstream is down"), 3, "Upstream is down", 3),
    "402 with 200": (error(200, "No credits", code=402), 3, "quota is exhausted (HTTP 402", 1),
    "400 at the cap": (error(400, OUT_OF_TOKENS), 0, "cut off", 9),
    "error in a list": (Http(400, [{"error": {"message": "Odd"}}]), 3, "(HTTP 400: Odd)", 1),
    "overflow": (error(400, "Too long", code="context_length_exceeded"), 3, "overflowed", 3),
    "llama.cpp overflow": (error(400, type="exceed_context_size_error"), 3, "overflowed", 3),
    "silent cut": (usage(prompt_tokens=24, completion_tokens=200), 3, "cut the prompt", 3),
    "cut to a small window": (
        usage(prompt_tokens=512, completion_tokens=9),
        3,
        "cut the prompt",
        3,
    ),
    "cap ignored": (usage(prompt_tokens=2000, completion_tokens=30000), 3, "cannot be kept", 1),
}


@pytest.mark.parametrize(("reply", "code", "reason", "calls"), FAILURES.values(), ids=FAILURES)
def test_a_failure_ends_in_a_complete_settlement(live, server, wire, reply, code, reason, calls):
    server.answer = lambda _: reply
    result = live("--max-tokens", 200_000, timeout_seconds=1 if reply is HANG else 60, **wire)
    lines = settlement()["approaches"]
    assert [line["approach_id"] for line in lines] == APPROACHES
    assert all(line["status"] == "not-evaluated" and reason in line["reason"] for line in lines)
    assert result.code == code
    assert settlement()["tokens_by_role"]["proposer"]["calls"] == len(server.requests)
    assert len(server.requests) == calls
    assert (OUTBOX / "run-001-parse-failures.json").exists() == (calls == 9)


@pytest.mark.parametrize(
    "wrapping", ["<think>{not} this</think>\n%s", "Hm.</think>%s", "```json\n%s\n```"]
)
def test_thinking_and_fences_are_taken_off(live, server, wrapping):
    server.replies = [wrapping % json.dumps(LED)]
    assert live(*ONE).json["parse_failures"] == []
    assert statuses() == ["validated"]


def test_an_unparsable_reply_is_kept_and_asked_for_again(live, server):
    server.replies = [PROSE]
    live(*ONE)
    [failure] = json.loads((OUTBOX / "run-001-parse-failures.json").read_text())["failures"]
    assert (failure["raw"], failure["role"]) == (PROSE, "proposer")
    assert "could not be used: it is not a JSON object" in server.requests[1].text
    assert statuses() == ["validated"]


def test_a_call_without_usage_counts_as_all_that_it_could_have_cost(live, server):
    server.answer = lambda request: Completion(sound(request), usage=None)
    [outcome] = live(*ONE).json["outcomes"]
    assert outcome["outcome_type"] == "validated"
    worst = sum(len(r.text.encode()) + r.body["max_tokens"] for r in server.requests)
    assert outcome["token_usage"]["estimated_tokens"] > worst


def test_a_server_that_is_not_running(live):
    result = live("--base-url", f"http://127.0.0.1:{free_port()}/v1")
    assert result.code == 3
    assert all("could not connect" in line["reason"] for line in settlement()["approaches"])
    assert settlement()["tokens_by_role"]["proposer"]["input_tokens"] == 0


def test_a_prompt_that_would_not_fit_is_never_sent(live, server):
    live(context_window=1200)
    assert server.requests == []
    assert all("was not sent" in line["reason"] for line in settlement()["approaches"])


def test_a_prompt_that_fills_the_whole_window_was_cut(live, server):
    server.replies = [usage(prompt_tokens=4096, completion_tokens=9)]
    assert live(*ONE, context_window=4096).code == 3
    assert "cut the prompt" in settlement()["approaches"][0]["reason"]


@pytest.mark.parametrize("asked", [True, False])
def test_a_prompt_cut_to_an_unknown_window_is_noticed(live, server, asked):
    Path("b/project.md").write_text(Path("b/project.md").read_text() + "\nMeasurements. " * 200)
    server.replies = [usage(prompt_tokens=1024, completion_tokens=9)]
    assert live(*ONE, ask_for_window=asked).code == 3
    assert len(server.requests) == 1


def test_finished_work_is_kept_and_only_the_rest_is_resumed(live, server):
    server.replies = [LED, APPROVE, UNSUPPORTED, PROSE, error(401)]
    assert "--resume run-001" in live().err
    assert statuses() == ["validated", "not-evaluated", "not-evaluated"]
    server.requests.clear()
    result = live("--resume")
    assert [request.role for request in server.requests] == ["proposer", "checker"]
    assert statuses() == ["validated", "not-evaluated", "validated"]
    assert (result.code, len(result.json["parse_failures"])) == (0, 1)
    used = settlement()["tokens_by_role"].values()
    assert sum(u["input_tokens"] + u["output_tokens"] for u in used) == server.billed
    assert "no unfinished run" in live("--resume").err
    assert live("--resume", "run-001").json["settlement"] == result.json["settlement"]


def test_a_spent_budget_is_resumed_only_under_a_higher_cap(live, server):
    result = live("--max-tokens", 9000)
    assert (result.code, settlement()["stopped"]) == (0, "budget")
    assert statuses()[0] == "validated"
    assert "budget exhausted before this" in settlement()["approaches"][-1]["reason"]
    live("--resume", "--max-tokens", 9000)
    assert server.billed <= 9000
    live("--resume", "run-001")
    assert statuses() == ["validated"] * 3
    assert [r["caps"]["max_tokens"] for r in settlement()["resumptions"]] == [9000, 100000]


def test_a_run_resumes_only_with_what_it_started_with(live, server):
    server.replies = [error(401)]
    live()
    server.other_requests.clear()
    assert "another mandate" in live("--resume", *ONE).err
    assert "is taken" in live("--run-id", "run-001").err
    Path("b/project.md").write_text(Path("b/project.md").read_text() + "\nMore.\n")
    assert "another bundle" in live("--resume").err
    assert (len(server.requests), server.other_requests) == (1, [])


def stopped_at_the_second_checker(server, how):
    server.replies = [LED, APPROVE, LED, HANG]
    command = [sys.executable, "-m", "bundlegate.cli", "run", "--bundle-dir", "b"]
    with subprocess.Popen(
        [*command, "--base-url", server.url],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores Ctrl-C, and hands that on to its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        reached = server.hanging.wait(60)
        process.send_signal(how if reached else signal.SIGKILL)
        out, err = process.communicate(timeout=60)
    assert reached, err
    return process.returncode, out, err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_a_polite_kill_settles_the_run(micro, server, how):
    code, out, err = stopped_at_the_second_checker(server, how)
    assert (code, "Traceback" in err) == (130, False)
    assert statuses() == ["validated", "not-evaluated", "not-evaluated"]
    assert out.count("NOT EVALUATED  interrupted") == 2


def test_after_a_kill_only_the_unfinished_calls_are_paid_for(live, server):
    stopped_at_the_second_checker(server, signal.SIGKILL)
    server.requests.clear()
    assert live("--resume").code == 0
    assert [request.role for request in server.requests] == ["checker", "proposer", "checker"]
    assert statuses() == ["validated"] * 3
    assert settlement()["tokens_by_role"]["checker"]["estimated_tokens"] > 0  # the lost call
    assert not list(OUTBOX.glob("*-progress.json"))


def test_a_full_disk_stops_the_spending_and_the_run_is_resumed(live, server, monkeypatch):
    def fill_the_disk(source, target):
        raise OSError(errno.ENOSPC, "No space left on device", source)

    with monkeypatch.context() as patch:

        def answer(request):
            if len(server.requests) == 3:
                patch.setattr("os.replace", fill_the_disk)
            return sound(request)

        server.answer = answer
        result = live()
    assert (result.code, len(server.requests)) == (1, 3)
    assert "--resume run-001" in result.err
    assert "No space left on device" in result.err
    assert live("--resume").code == 0
    assert (statuses(), len(server.requests)) == (["validated"] * 3, 7)


def test_a_kill_between_a_proposal_and_its_outcome_is_resumed(live, server):
    server.replies = [error(401)]
    live(*ONE)
    (OUTBOX / "run-001-led-retrofit-proposal.json").write_text("{}")
    live(*ONE, "--resume")
    assert statuses() == ["validated"]


@pytest.mark.parametrize("several", [(), ("--portfolio",)])
def test_a_run_that_is_still_going_cannot_be_resumed(live, server, several):
    server.replies = [HANG]
    run = "run", "--bundle-dir", "b", "--base-url", server.url, *several
    part = "run-001-bygg-energi-mikro" if several else "run-001"
    with subprocess.Popen([sys.executable, "-m", "bundlegate.cli", *run]) as process:
        try:
            assert server.hanging.wait(60)
            refused = [live("--resume"), live("--resume", "run-001", *several)]
        finally:
            process.kill()
    assert all(r.code == 1 and "run-001 is still going" in r.err for r in refused)
    assert len(server.requests) == 1
    assert live("--resume", "run-001", *several).code == 0
    assert settlement(part)["stopped"] is None


def two_projects():
    write_project("one")
    write_project("two")
    return "run", "--bundle-dir", "bundles/one", "--bundle-dir", "bundles/two", "--portfolio"


def test_what_a_since_changed_bundle_spent_still_counts_against_the_cap(cli, server):
    run = *two_projects(), "--base-url", server.url, "--max-tokens", 7200
    server.answer = lambda _: Completion(
        UNSUPPORTED, usage={"prompt_tokens": 1500, "completion_tokens": 3000}
    )
    cli(*run)
    assert len(server.requests) == 1
    Path("bundles/one/index.md").write_text(Path("bundles/one/index.md").read_text() + "\nMore.\n")
    cli(*run, "--resume", "run-001")
    assert server.billed <= 8000


def test_a_server_that_ignores_the_output_cap_is_not_tried_for_the_next_project(cli, server):
    server.answer = lambda _: usage(prompt_tokens=2000, completion_tokens=60_000)
    assert cli(*two_projects(), "--base-url", server.url).code == 3
    assert len(server.requests) == 1
