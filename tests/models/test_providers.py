"""What real providers do, played by a loopback server behind the real SDK."""

import json
import time
from itertools import repeat
from pathlib import Path

import pytest
from openai.types import responses as sdk
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_param import FunctionCallOutput
from pydantic import TypeAdapter

from bundlegate.formats.profile import BUILT_IN
from bundlegate.llm import client, session
from tests.models.server import LED, Completion, Http, Stream, call, error, sound
from tests.models.wire import chunk

ONE = ("--mandate", "one.json")
READ = call("read_file", path="led-retrofit.md")
READY = json.dumps({"ready": True})
NEEDS_RESPONSES = (
    "Function tools with reasoning_effort are not supported in /v1/chat/completions."
    " To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


def line(result):
    [only] = result.json["settlement"]["approaches"]
    return only


def proposer_usage(result):
    return result.json["settlement"]["tokens_by_role"]["proposer"]


@pytest.fixture
def large(micro):
    """Makes the bundle too large to be read whole, so that a run offers tools."""
    Path("b/project.md").write_text(Path("b/project.md").read_text() + "\nMeasured. " * 20_000)


@pytest.fixture
def preflight(cli, server):
    def run(settings=""):
        Path("bundlegate.toml").write_text(f"[profiles.local]\n{settings}")
        result = cli("preflight", "--base-url", server.url, "--format", "json")
        return result.code, result.json["steps"][-1]

    return run


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries at their real lengths, which are noted and not waited for."""
    noted = []

    async def note(seconds):
        noted.append(seconds)

    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.5)
    monkeypatch.setattr(client, "RATE_LIMIT_SECONDS", 60)
    monkeypatch.setattr(client, "sleep", note)
    return noted


def test_a_run_with_tools_counts_what_the_server_billed(live, server, large, wire):
    server.replies = [READ, LED]
    result = live(*ONE, **wire)
    assert line(result)["status"] == "validated"
    assert [r.body.get("stream", False) for r in server.requests] == [wire["stream"]] * 3
    assert {r.is_responses for r in server.requests} == {wire["api"] == "responses"}
    assert "led-retrofit.md — " in server.requests[1].text
    used = result.json["settlement"]["tokens_by_role"].values()
    assert sum(u["input_tokens"] + u["output_tokens"] for u in used) == server.billed


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_hosted_profiles_send_what_the_sdk_documents(live, server, large, monkeypatch, name):
    monkeypatch.setitem(BUILT_IN[name], "base_url", server.url)
    monkeypatch.setitem(BUILT_IN[name], "tool_parameters", {"reasoning_effort": "none"})
    monkeypatch.setenv(BUILT_IN[name]["api_key_env"], "made-up-key")
    server.replies = [READ, LED]
    assert line(live(*ONE, "--profile", name, "--model", "m"))["status"] == "validated"
    for body in (request.body for request in server.requests):
        assert body.keys() <= ResponseCreateParamsStreaming.__annotations__.keys()
        assert body["store"] is False
    _, with_result, review = (request.body for request in server.requests)
    assert (with_result["reasoning"], "reasoning" in review) == ({"effort": "none"}, False)
    *_, asked, called, answered = with_result["input"]
    assert ("id" in called, called["call_id"]) == (False, answered["call_id"])
    for kind, sent in [
        (sdk.EasyInputMessageParam, asked),
        (sdk.ResponseFunctionToolCallParam, called),
        (FunctionCallOutput, answered),
        (sdk.FunctionToolParam, with_result["tools"][0]),
        (sdk.ResponseTextConfigParam, review["text"]),
    ]:
        assert TypeAdapter(kind).validate_python(sent) == sent


def test_only_the_last_message_of_a_response_is_the_answer(live, server):
    def with_commentary(request):
        response = server.encode(request, sound(request)).body
        said = [{"type": "output_text", "text": "Let me see.", "annotations": []}]
        response["output"].insert(1, {**response["output"][1], "content": said})
        sdk.Response.model_validate(response)  # the test server's answers are of the SDK's type
        return Http(200, response)

    server.answer = with_commentary
    result = live(*ONE, api="responses", stream=False)
    assert (line(result)["status"], result.json["parse_failures"]) == ("validated", [])
    assert server.requests[0].body["store"] is False


def test_the_local_profile_asks_an_instruct_model_at_a_low_temperature(live, server):
    live(*ONE)
    body = server.requests[0].body
    assert (body["model"], body["temperature"], body["stream"]) == ("qwen3:4b-instruct", 0.2, True)


@both_apis
def test_a_slow_reply_outlasts_the_timeout_and_shows_progress(live, server, monkeypatch, api):
    def slowly(request):
        for event in server.encode(request, LED).events:
            time.sleep(0.3)
            yield event

    monkeypatch.setattr(session, "PROGRESS_SECONDS", 0.1)
    server.answer = lambda r: Stream(slowly(r)) if r.role == "proposer" else sound(r)
    result = live(*ONE, api=api, timeout_seconds=1.5)
    assert line(result)["status"] == "validated"
    assert "led-retrofit: waiting for the proposer (0.1 s, 0 chunks received)" in result.err
    assert "3 chunks received" in result.err


@both_apis
def test_keep_alive_comments_do_not_break_the_silence(live, server, api):
    server.replies = [Stream(time.sleep(0.05) or ": PROCESSING" for _ in repeat(None))]
    assert "gave no answer in 0.3 s" in line(live(*ONE, api=api, timeout_seconds=0.3))["reason"]


@both_apis
def test_a_stream_that_ends_early_is_paid_for_and_tried_again(live, server, api):
    def cut_once(request):
        events = list(server.encode(request, sound(request)).events)
        return Stream(events[:4] if len(server.requests) == 1 else events)

    server.answer = cut_once
    result = live(*ONE, api=api)
    assert (line(result)["status"], proposer_usage(result)["calls"]) == ("validated", 2)
    assert proposer_usage(result)["estimated_tokens"] > 4096


@both_apis
def test_an_endless_stream_stops_the_run(live, server, api):
    server.answer = lambda _: Stream(repeat(chunk({"content": "and "})))
    result = live(*ONE, api=api, max_output_tokens=100)
    assert (result.code, "cannot be kept" in line(result)["reason"]) == (3, True)


@pytest.mark.parametrize("refused", ["stream", "stream_options"])
def test_a_server_that_refuses_to_stream_is_asked_for_whole_replies(live, server, refused):
    refusal = Http(422, {"message": {"detail": [{"loc": ["body", refused]}]}})
    server.answer = lambda request: refusal if refused in request.body else sound(request)
    assert line(live(*ONE))["status"] == "validated"
    assert [r.body.get("stream") for r in server.requests] == [True, None, None]


def test_a_key_that_a_stream_splits_is_still_struck_out(live, server, monkeypatch, wire):
    monkeypatch.setenv("ANY_KEY", "made-up-for-this-test")
    server.replies = ["Key made-up-for-this-test"]
    result = live(*ONE, base_url=server.url, api_key_env="ANY_KEY", **wire)
    assert result.json["parse_failures"][0]["raw"] == "Key [key]"


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"retry-after-ms": "2500", "retry-after": "3"}, 2.5),
        ({"retry-after-ms": "soon", "retry-after": "3"}, 3),
    ],
)
def test_the_pause_that_a_server_asks_for_is_kept(live, server, wire, pauses, headers, pause):
    server.replies = [error(429, "", headers)]
    assert (line(live(*ONE, **wire))["status"], pauses) == ("validated", [pause])


def test_a_rate_limit_is_waited_out_for_a_minute_at_no_cost(live, server, wire, pauses):
    server.answer = lambda _: error(429, "Slow down")
    result = live(*ONE, **wire)
    assert (result.code, sum(pauses), proposer_usage(result)["input_tokens"]) == (3, 63.5, 0)
    pauses.clear()
    live(*ONE, **wire, retries=1)
    assert pauses == [0.5]


def error_with_200(request, text):
    """A rate limit after the model has written `text`, as OpenRouter and OpenAI report it."""
    if request.is_responses:
        fault = {"code": "rate_limit_exceeded", "message": "Busy"}
        written = [{"type": "response.output_text.delta", "delta": text}] * bool(text)
        if request.body.get("stream"):
            return Stream([{"type": "response.created"}, *written, {"type": "error", **fault}])
        return Http(200, {"status": "failed", "error": fault, "output": written})
    fault = {"error": {"code": 429, "message": "Busy"}}
    if request.body.get("stream"):
        return Stream([": PROCESSING", chunk({"content": text}), chunk({}, "error") | fault])
    return Http(200, {"choices": [{"message": {"content": text}, **fault}]} if text else fault)


@pytest.mark.parametrize("text", ["", '{"rationale'])
def test_an_error_inside_a_200_counts_as_its_status(live, server, wire, text):
    server.answer = lambda r: error_with_200(r, text) if len(server.requests) == 1 else sound(r)
    result = live(*ONE, **wire)
    assert "rate limited (HTTP 429: Busy); trying again" in result.err
    assert line(result)["status"] == "validated"
    assert bool(proposer_usage(result)["estimated_tokens"]) == bool(text)


@streamed_or_not
def test_content_as_a_list_gives_its_text_without_the_thinking(live, server, stream):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    server.replies = [Completion([thinking, {"type": "text", "text": json.dumps(LED)}])]
    result = live(*ONE, stream=stream)
    assert (line(result)["status"], result.json["parse_failures"]) == ("validated", [])


@streamed_or_not
@pytest.mark.parametrize("signed", [False, True])
def test_parallel_calls_go_back_as_they_came(live, server, large, stream, signed):
    calls = [
        {
            "id": name,
            "type": "function",
            "function": {"name": "read_file", "arguments": f'{{"path":"{name}.md"}}'},
            **({"extra_content": {"google": {"thought_signature": name}}} if signed else {}),
        }
        for name in ("led-retrofit", "project")
    ]
    server.replies = [Completion(None, "stop", {"tool_calls": calls}), LED]
    assert line(live(*ONE, stream=stream))["status"] == "validated"
    assert server.requests[1].body["messages"][2]["tool_calls"] == calls


def test_a_refused_parameter_is_named_and_can_be_unset(live, server, monkeypatch, wire):
    monkeypatch.setitem(BUILT_IN["local"], "parameters", {"store": False})
    refusal = Http(400, [{"error": {"code": 400, "message": 'Unknown name "store"'}}])
    server.answer = lambda request: refusal if "store" in request.body else sound(request)
    assert 'set unset_parameters = ["store"]' in line(live(*ONE, **wire))["reason"]
    assert line(live(*ONE, **wire, unset_parameters=["store"]))["status"] == "validated"


def test_preflight_fails_a_server_that_refuses_the_result_of_a_tool(preflight, server, wire):
    server.replies = [READY, call("search", query="light"), error(400, "No thought_signature")]
    code, step = preflight("\n".join(f"{key} = {json.dumps(v)}" for key, v in wire.items()))
    assert (code, step["status"], "thought_signature" in step["detail"]) == (3, "failed", True)
    assert "0 of 0 concepts match" in server.requests[2].text


@pytest.mark.parametrize(
    ("reply", "code", "detail"),
    [
        (error(400, NEEDS_RESPONSES), 3, 'set api = "responses" in the profile'),
        (error(400, "smol does not support tools"), 0, "large bundles and MCP servers need tools"),
        ("I cannot.", 0, "called none"),
    ],
)
def test_preflight_tells_a_wrong_api_from_a_model_without_tools(
    preflight, server, reply, code, detail
):
    server.replies = [READY, reply]
    exit_code, step = preflight()
    assert (exit_code, detail in step["detail"]) == (code, True)
