import json
import subprocess
import sys
from pathlib import Path

import pytest

from bundlegate.formats.profile import BUILT_IN
from tests.models.server import LED, Http, ModelServer, call, error
from tests.support import write_files

ONE = ("--mandate", "one.json")
DRY = ("run", "--bundle-dir", "b", "--live-dry-run")
KEY = "sk-made-up-for-this-test"
pytestmark = pytest.mark.usefixtures("micro")


def test_a_local_run_sends_nothing_from_the_environment(live, server, monkeypatch):
    with ModelServer() as elsewhere:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Own: {KEY}")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert live(*ONE).code == 0
        assert elsewhere.requests == elsewhere.other_requests == []
    assert len(server.requests) == 2
    assert KEY not in repr([server.requests, server.other_requests])


def test_a_redirect_is_not_followed(live, server):
    with ModelServer() as elsewhere:
        server.replies = [Http(307, "", {"Location": f"{elsewhere.url}/chat/completions"})]
        assert live(*ONE).code == 3
        assert elsewhere.requests == []


@pytest.mark.parametrize("name", ["openai", "azure"])
def test_a_hosted_profile_sends_its_own_key_and_records_none(live, server, monkeypatch, name):
    monkeypatch.setitem(BUILT_IN[name], "base_url", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}-openai")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", f"{KEY}-azure")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer another")
    server.replies = [f"Echo {KEY}-{name}", error(401, f"Incorrect key: {KEY}-{name}")]
    result = live(*ONE, "--profile", name, "--model", "m")
    request = server.requests[0]
    assert request.headers["authorization"] == f"Bearer {KEY}-{name}"
    assert request.body["store"] is False
    assert (request.path, request.body["max_output_tokens"]) == ("/v1/responses", 8000)
    assert server.other_requests == []
    records = "".join(path.read_text() for path in Path("ledger/outbox").iterdir())
    assert KEY not in records + result.out + result.err


def test_the_openai_profile_on_another_server_uses_chat_completions(cli, server, monkeypatch):
    monkeypatch.setenv("OWN_KEY", KEY)
    own = f'extends = "openai"\nbase_url = "{server.url}"\napi_key_env = "OWN_KEY"'
    write_files(".", {"bundlegate.toml": f"[profiles.own]\n{own}"})
    assert cli("run", "--bundle-dir", "b", *ONE, "--profile", "own").code == 0
    request = server.requests[0]
    assert (request.path, request.body["max_completion_tokens"]) == ("/v1/chat/completions", 8000)


def test_entra_signs_in_for_each_call(live, server, monkeypatch):
    from azure import identity
    from azure.core.credentials import AccessToken
    from azure.core.exceptions import ClientAuthenticationError

    scopes = []

    class Credential:
        def get_token(self, *asked, **_):
            scopes.extend(asked)
            if len(scopes) > 1:
                raise ClientAuthenticationError("expired")
            return AccessToken("entra-token", 0)

    monkeypatch.setattr(identity, "DefaultAzureCredential", Credential)
    result = live(*ONE, base_url=server.url, auth="entra", ask_for_window=False)
    assert server.requests[0].headers["authorization"] == "Bearer entra-token"
    assert scopes[0] == "https://ai.azure.com/.default"
    assert "could not sign in with Entra" in result.json["settlement"]["approaches"][0]["reason"]
    assert "Microsoft Entra" in result.err


def test_a_missing_key_refuses_the_run_before_any_contact(live, server):
    result = live("--profile", "azure", "--model", "m")
    assert "run refused: the profile 'azure' needs a credential in AZURE_OPENAI" in result.err
    assert (result.code, server.requests, Path("ledger").exists()) == (1, [], False)


def test_a_flag_does_not_carry_a_key_to_another_server(live, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer() as own:
        refused = [
            live("--profile", "openai"),
            live(base_url=own.url, api_key_env="OPENAI_API_KEY"),
        ]
    assert all(r.code == 1 and "its credential goes nowhere else" in r.err for r in refused)
    assert server.requests == server.other_requests == []
    assert live(*ONE, base_url=f"{server.url}/old", api_key_env="OPENAI_API_KEY").code == 0


def test_a_placeholder_key_leaves_the_reply_as_it_was(live, server, monkeypatch):
    monkeypatch.setenv("ANY_KEY", "x")
    [record] = live(*ONE, base_url=server.url, api_key_env="ANY_KEY").json["proposals"]
    assert record["proposal"]["calculation"]["expression"] == LED["calculation"]["expression"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("ALL_PROXY", "ftp://127.0.0.1"),
        ("ALL_PROXY", "http://127.0.0.1:x"),
        ("SSL_CERT_FILE", "no"),
    ],
)
def test_a_broken_proxy_or_certificate_setting_is_named(live, server, monkeypatch, variable, value):
    monkeypatch.setattr("bundlegate.llm.endpoint.is_loopback", lambda _: False)
    monkeypatch.setenv(variable, value)
    for asks in (True, False):
        result = live(*ONE, ask_for_window=asks)
        assert (result.code, variable in result.out + result.err) == (3, True)


def test_a_model_for_each_role_from_the_map(live, server, monkeypatch):
    write_files(".", {"map.json": {"local": {"default": "big", "checker": "small"}, "other": {}}})
    monkeypatch.setenv("BUNDLEGATE_MODEL_MAP", "map.json")
    [outcome] = live(*ONE).json["outcomes"]
    assert [request.body["model"] for request in server.requests] == ["big", "small"]
    assert outcome["provenance"]["models"] == {"proposer": "big", "checker": "small"}
    write_files(".", {"map.json": {"local": {"cheker": "small"}}})
    assert "cheker" in live(*ONE).err


@pytest.mark.parametrize(
    ("pages", "window"),
    [
        ({"/api/ps": {"models": [{"name": "qwen3:4b-instruct", "context_length": 6000}]}}, 6000),
        ({"/props": {"default_generation_settings": {"n_ctx": 7000}}}, 7000),
        ({"/v1/models": {"data": [{"id": "qwen3:4b-instruct", "max_model_len": 9000}]}}, 9000),
        ({"/api/ps": Http(200, "<html>"), "/props": {"default_generation_settings": 1}}, None),
    ],
)
def test_the_window_is_asked_for_or_announced_as_assumed(live, server, pages, window):
    server.pages = pages
    said = (
        f"{window // 1000} 000 tokens (as the server reports)"
        if window
        else "16 384 tokens (assumed)"
    )
    assert f"window {said}" in live(*ONE).err


def test_a_dry_run_needs_no_key_and_states_the_most_it_can_cost(cli):
    settings = '[run]\nprofile = "openai"\nmax_tokens = 50000\n'
    write_files(
        ".", {"bundlegate.toml": f"{settings}[profiles.openai.prices]\ninput = 1\noutput = 8"}
    )
    out = cli(*DRY).out
    assert (
        "LIVE-DRY-RUN OK (profile=openai, models=gpt-6.1-terra, max_rounds=3, max_tokens=50000"
        in out
    )
    assert "Contacts:    gpt-6.1-terra at https://api.openai.com/v1" in out
    assert "Costs:       at most 0.40 USD" in out
    assert "profile=openai" in cli("gate", "b", "--no-site", "-v").out


def test_the_estimate_is_near_what_a_run_then_uses(cli, live, server):
    expected = cli(*DRY, "--format", "json").json["expected_tokens"]
    live()
    assert 0.7 < expected / server.billed < 1.4


def test_a_dry_run_opens_no_socket_and_does_not_load_the_sdk():
    program = (
        "import sys\n"
        "def forbid(event, _):\n"
        "    assert not event.startswith('socket.'), event\n"
        "sys.addaudithook(forbid)\n"
        "from bundlegate.cli.main import main\n"
        f"assert main({list(DRY)}) == 0 and 'openai' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ("", ("--profile", "opnai"), "Did you mean 'openai'?"),
        ("", ("--profile", "azure"), "has no base_url: pass --base-url"),
        ("", ("--base-url", "127.0.0.1:8080"), "must be a full address"),
        ("", ("--base-url", "http://127.0.0.1:port/v1"), "base_url"),
        ("", ("--base-url", "https://me:secret@models.invalid"), "no user, password or query"),
        ("", ("--profile", "openai", "--base-url", "http://m.invalid"), "plain http"),
        (
            '[profiles.openai]\nbase_url = "https://m.invalid"',
            ("--profile", "openai"),
            "api_key_env",
        ),
        ("[profiles.local]\ncontext_windw = 9", (), "Did you mean 'context_window'?"),
        ("[profiles.local.parameters]\nn = 5", (), "'n' is set by bundlegate"),
        ('[profiles.own]\nextends = "x"', ("--profile", "own"), "can extend only"),
        ("[run]\nmax_rounds = 0", (), "run.max_rounds"),
    ],
)
def test_a_bad_profile_is_refused(cli, settings, flags, message):
    write_files(".", {"bundlegate.toml": settings})
    result = cli(*DRY, *flags)
    assert (result.code, message in result.err, "secret" in result.err) == (1, True, False)


def preflight(cli, server, *flags):
    result = cli("preflight", "--base-url", server.url, "--format", "json", *flags)
    return result.code, {step["name"]: step["status"] for step in result.json["steps"]}


def test_preflight_passes_a_working_profile(cli, server):
    server.pages = {"/v1/models": {"data": [{"id": "qwen3:4b-instruct", "max_model_len": 32768}]}}
    server.replies = [json.dumps({"ready": True}), call("search", query="light"), "Nothing."]
    code, steps = preflight(cli, server)
    assert (code, set(steps.values()), len(steps)) == (0, {"ok"}, 6)
    assert preflight(cli, server, "--free")[1]["schema"] == "skipped"
    assert len(server.requests) == 3


def test_preflight_stops_at_the_first_step_that_fails(cli, server):
    code, steps = preflight(cli, server, "--profile", "azure", "--model", "m")
    assert (code, steps["credential"], server.other_requests) == (1, "failed", [])
    server.pages = {"/v1/models": error(401)}
    code, steps = preflight(cli, server)
    assert (code, steps["endpoint"], steps["schema"], server.requests) == (
        3,
        "failed",
        "skipped",
        [],
    )
    server.pages, server.answer = {}, lambda _: "Sure!"
    code, steps = preflight(cli, server)
    assert (code, steps["schema"], steps["tools"]) == (3, "failed", "skipped")
