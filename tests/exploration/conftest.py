import io
import json
from pathlib import Path

import pytest

from tests.exploration.material import LAMPS, READING
from tests.models.conftest import own_environment, server  # noqa: F401
from tests.support import write_files


@pytest.fixture
def lamps(cli):
    return write_files("b", LAMPS)


@pytest.fixture
def explore(cli, lamps):
    """Explores `b` with the usual replies, apart from the roles that are given."""

    def run(*options, **replies):
        write_files(".", {"script.json": READING | replies})
        script = ("--scripted-replies", "script.json")
        return cli("explore", "Hvor kan vi spare strøm?", "--bundle-dir", "b", *script, *options)

    return run


@pytest.fixture
def record():
    return lambda: json.loads(Path("ledger/outbox/explore-001-exploration.json").read_bytes())


@pytest.fixture
def pipe(monkeypatch):
    def feed(text):
        content = text if isinstance(text, bytes) else text.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))

    return feed
