"""No default or example names a model that OpenAI is shutting down, and preflight warns of one."""

import inspect
import re
from typing import get_args

import pytest
from openai.types.shared import chat_model

from bundlegate.formats.profile import BUILT_IN
from tests.support import REPOSITORY

# The SDK lists the shutdowns in the docstring under its list of models.
_, _, NOTICES = inspect.getsource(chat_model).partition("Deprecated values:")
RETIRED = set(re.findall(r'"([\w.-]+)"', NOTICES))
CURRENT = set(get_args(chat_model.ChatModel)) - RETIRED


def test_the_default_openai_model_has_no_announced_shutdown():
    assert "gpt-5-mini" in RETIRED, "the SDK no longer lists shutdowns in this way"
    assert BUILT_IN["openai"]["model"] in CURRENT


def test_the_manual_and_the_examples_name_only_current_models():
    patterns = "README.md", "action.yml", "docs/**/*.md", "bundles/**/*.toml", "compiler/**/*.toml"
    texts = [path.read_text() for pattern in patterns for path in REPOSITORY.glob(pattern)]
    named = set(re.findall(r"\bgpt-\d[\w.-]*\w", "\n".join(texts)))
    assert BUILT_IN["openai"]["model"] in named
    assert named <= CURRENT


@pytest.mark.parametrize(("date", "status"), [("2027-04-01", "warning"), (None, "ok")])
def test_preflight_warns_of_a_shutdown_that_the_server_announces(cli, server, date, status):
    listed = [{"id": "m", "shutdown_date": date}, {"id": "other", "shutdown_date": "2026-01-01"}]
    server.pages = {"/v1/models": {"data": listed}}
    flags = "--base-url", server.url, "--model", "m", "--free", "--format", "json"
    [step] = [s for s in cli("preflight", *flags).json["steps"] if s["name"] == "endpoint"]
    assert step["status"] == status
    assert ("m has a shutdown date of 2027-04-01" in step["detail"]) == bool(date)
