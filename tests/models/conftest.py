import json
import shutil
from pathlib import Path

import pytest

from bundlegate.llm import client
from tests.models.server import ModelServer
from tests.models.wire import WIRES
from tests.support import EXAMPLES, write_files


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    for variable in ("BUNDLEGATE_MODEL_MAP", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(client, "RATE_LIMIT_SECONDS", 0.1)


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture
def micro(cli):
    """The micro example as `b`, and `one.json`: its mandate with the LED approach alone."""
    shutil.copytree(EXAMPLES / "bygg-energi-mikro", "b")
    mandate = json.loads(Path("b/mandate.json").read_text())
    one = {**mandate, "allow_own_proposals": False, "approaches": mandate["approaches"][:1]}
    write_files(".", {"one.json": one})


@pytest.fixture
def live(cli, micro, server):
    """Runs `b` against the loopback server. Keywords are settings of the local profile."""

    def run(*options, **profile):
        settings = "".join(f"{key} = {json.dumps(value)}\n" for key, value in profile.items())
        Path("bundlegate.toml").write_text(f"[profiles.local]\n{settings}")
        return cli(
            "run", "--bundle-dir", "b", "--base-url", server.url, "--format", "json", *options
        )

    return run


@pytest.fixture(params=WIRES.values(), ids=WIRES)
def wire(request):
    """The profile settings for each API, streamed and not."""
    return request.param


@pytest.fixture
def scripted(cli):
    """Runs `b` with these replies by role."""

    def run(*options, **replies):
        write_files(".", {"script.json": replies})
        arguments = ("--bundle-dir", "b", "--scripted-replies", "script.json", "--format", "json")
        return cli("run", *arguments, *options)

    return run
