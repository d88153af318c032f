import hashlib
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.models.ollama import free_port
from tests.models.server import call
from tests.support import write_files

PROGRAM = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]
STDIO = {"name": "near", "transport": "stdio", "command": PROGRAM, "allowed_tools": ["price"]}
TOKEN = "made-up-token"


@pytest.fixture
def http(cli):
    port = free_port()
    with subprocess.Popen([*PROGRAM, str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert process.poll() is None
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}/mcp"
            yield {"name": "far", "transport": "http", "url": url, "allowed_tools": ["price"]}
        finally:
            process.kill()


@pytest.fixture
def run_with(live):
    def run(*servers, **profile):
        write_files(".", {"mcp.json": {"servers": servers}})
        return live("--mandate", "one.json", "--mcp-config", "mcp.json", **profile)

    return run


def last_result(request):
    return request.body["messages"][-1]["content"]


def test_allowed_tools_work_over_both_transports_and_are_recorded(
    run_with, server, http, monkeypatch
):
    monkeypatch.setenv("PRICE_TOKEN", TOKEN)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-children")
    names = ("near__price", "far__price", "order", "near__order", "far__order")
    server.replies = [*(call(name, item="lamp") for name in names), "DONE"]
    signed = {"credential_env": "PRICE_TOKEN"}
    result = run_with(STDIO | signed, http | signed | {"keep_bodies": True})

    offered = [tool["function"]["name"] for tool in server.requests[0].body["tools"]]
    assert offered == ["near__price", "far__price"]
    assert f"MCP server far at {http['url']} (price)" in result.err
    answer = "lamp costs 4711; seen: [credential]"
    assert last_result(server.requests[1]) == answer
    assert "there is no tool 'order'" in last_result(server.requests[3])
    assert not Path("ordered").exists()

    [outcome] = result.json["outcomes"]
    near, far = outcome["provenance"]["external_calls"]
    assert near == {
        "server": "near",
        "tool": "price",
        "failed": False,
        "result_bytes": len(answer),
        "result_sha256": hashlib.sha256(answer.encode()).hexdigest(),
        "arguments": None,
        "result": None,
    }
    assert (far["server"], far["result"]) == ("far", "lamp costs 4711; seen: Bearer [credential]")
    assert [used["failed"] for used in outcome["tool_calls"]] == [False, False, True, True, True]
    assert TOKEN not in result.out + result.err + repr(server.requests)


def test_a_long_a_slow_and_a_lost_answer_leave_the_run_whole(run_with, server, http):
    tools = ["catalogue", "slow", "crash", "price"]
    server.replies = [*map(call, tools), "DONE"]
    result = run_with(http | {"allowed_tools": tools, "timeout_seconds": 2})
    [outcome] = result.json["outcomes"]
    calls = outcome["provenance"]["external_calls"]
    assert [(c["tool"], c["failed"]) for c in calls] == [
        (tool, tool != "catalogue") for tool in tools
    ]
    assert last_result(server.requests[1]).endswith("the first 4000 of 500000 characters]")
    assert last_result(server.requests[2]) == "Error: no answer in 2 s"


def test_a_server_that_does_not_work_stops_the_run_before_it_spends(run_with, server, http):
    for broken, reason in [
        (http | {"allowed_tools": ["cost"]}, "has no cost"),
        (http | {"url": http["url"] + "-typo"}, "failed"),
        (STDIO | {"command": "./no-such-program --flag"}, "No such file"),
        (
            STDIO
            | {
                "command": [sys.executable, "-c", "import sys; sys.stdin.read()"],
                "timeout_seconds": 0.3,
            },
            "no answer",
        ),
    ]:
        result = run_with(broken)
        assert reason in result.json["settlement"]["approaches"][0]["reason"]
        assert (result.code, server.requests) == (3, [])


@pytest.mark.parametrize(
    ("servers", "message"),
    [
        ([STDIO | {"allowed_tools": []}], "allowed_tools: must not be empty"),
        ([STDIO | {"credential_env": "UNSET_TOKEN"}], "UNSET_TOKEN, which is not set"),
        ([STDIO | {"transport": "http"}], "needs 'url'"),
        ([STDIO, STDIO], "is repeated"),
    ],
)
def test_a_bad_config_refuses_the_run(run_with, server, servers, message):
    result = run_with(*servers)
    assert (result.code, message in result.err, server.other_requests) == (1, True, [])


def test_what_a_server_prints_beside_the_protocol_reaches_no_log(micro, server, monkeypatch):
    monkeypatch.setenv("PRICE_TOKEN", TOKEN)
    banner = f"print('{TOKEN}', flush=True)\n{Path(PROGRAM[1]).read_text()}"
    write_files(".", {"noisy.py": banner})
    noisy = STDIO | {"command": [sys.executable, "noisy.py"], "credential_env": "PRICE_TOKEN"}
    write_files(".", {"mcp.json": {"servers": [noisy]}})
    flags = "--bundle-dir", "b", "--mcp-config", "mcp.json", "--base-url", server.url
    # In a process of its own, since pytest would catch the logging.
    command = [sys.executable, "-m", "bundlegate.cli", "run", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr, TOKEN in done.stderr) == (0, False, False)


def test_embedded_text_and_structured_content_are_shown_once(run_with, server):
    server.replies = [call("tariff"), call("meters"), "DONE"]
    run_with(STDIO | {"allowed_tools": ["tariff", "meters"]})
    assert last_result(server.requests[1]).splitlines() == [
        "See the attachments.",
        "Day: 1.20",
        "[resource content, which is not shown]",
        '{"night":0.8}',
    ]
    assert [last_result(server.requests[2]).count(figure) for figure in ("71", "72")] == [1, 1]


def test_a_small_model_is_offered_outside_tools_and_no_menu(run_with, server):
    server.replies = [call("price", item="lamp"), "DONE"]
    result = run_with(STDIO, small_model=True)
    assert "lamp costs 4711" in last_result(server.requests[1])
    assert result.json["outcomes"][0]["outcome_type"] == "validated"
