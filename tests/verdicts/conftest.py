import json
from pathlib import Path

import pytest

from tests.models.server import UNSUPPORTED, ModelServer
from tests.support import project, write_files


def approach(name, *codes, claim=30_000, measure_type=None, **more):
    stated = {"affected_codes": codes, "claimed_saving_nok": claim, "measure_type": measure_type}
    return {"id": name, "label": f"Measure {name}", **stated, **more}


def mandate(*approaches, own=False):
    return {"objective": "Save", "allow_own_proposals": own, "approaches": approaches}


def write_project(name, *approaches, codes=("EL", "HEAT"), **baseline):
    """The bundle `bundles/<name>` of the project NAME. Each line's ceiling is 90000."""
    files = project(dict.fromkeys(codes, (300_000, 1.0)), **baseline)
    for numbers in ("cost-baseline.json", "validator-input.json"):
        files[numbers]["project_id"] = name.upper()
    files["mandate.json"] = mandate(*approaches) if approaches else None
    return write_files(f"bundles/{name}", files)


def inbox_files():
    return sorted(Path("ledger/inbox").glob("*.json"))


def stored(path):
    return json.loads(Path(path).read_text("utf-8"))


@pytest.fixture
def settle(cli):
    """Settles a project's stated figures, and returns the outcomes by approach."""

    def run(name, *options):
        flags = "--proposals-from-mandate", "--format", "json"
        result = cli("run", "--bundle-dir", f"bundles/{name}", *flags, *options)
        assert result.code == 0, result.err
        return {outcome["approach_id"]: outcome for outcome in result.json["outcomes"]}

    return run


@pytest.fixture
def give(cli):
    def run(outcome, answer, reason="Because.", rate=None):
        flags = ("--reason", reason, "--by", "expert", *(("--rate", rate) if rate else ()))
        result = cli("verdict", outcome["verdict_id"], answer, *flags)
        assert result.code == 0, result.err

    return run


@pytest.fixture
def led(cli, settle):
    """The outcome of project A's one approach."""
    write_project("a", approach("led", "EL", measure_type="led"))
    return settle("a")["led"]


@pytest.fixture
def prompts(cli):
    """Runs a project against a loopback model, and returns what it was sent for each approach."""

    def run(name, *options):
        with ModelServer() as server:
            server.replies = [UNSUPPORTED] * 9
            result = cli(
                "run", "--bundle-dir", f"bundles/{name}", "--base-url", server.url, *options
            )
        assert result.code == 0, result.err
        return [request.text for request in server.requests]

    return run
