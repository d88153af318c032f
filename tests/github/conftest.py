from itertools import count

import pytest

from tests.github.fake_github import FakeGitHub
from tests.github.hosted import Hosted, finished, settings
from tests.models.server import ModelServer


@pytest.fixture
def github(tmp_path_factory):
    with FakeGitHub(tmp_path_factory.mktemp("github")) as server:
        yield server


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def repo(github, model, tmp_path):
    """The office example on `main`, whose settings name the loopback model."""
    hosted = Hosted(github, tmp_path)
    hosted.commit("main", {"bundlegate.toml": settings(model)})
    return hosted


@pytest.fixture
def ci(cli, repo, monkeypatch):
    """Runs one job for an event. Unless a test asks for it, the site is not built."""

    def run(event, *options, site=False, without=(), **runner):
        workspace, environment = repo.runner(event, **runner)
        with monkeypatch.context() as patch:
            patch.chdir(workspace)
            for name, value in environment.items():
                patch.setenv(name, value)
            for name in without:
                patch.delenv(name)
            if not site:
                patch.setattr("bundlegate.site.build.lay_out", lambda *_: None)
                patch.setattr("bundlegate.site.build.build_site", lambda *_: None)
            result = cli("ci", "--mode=live", *options)
        return finished(result.code, result.out + result.err, environment)

    return run


@pytest.fixture
def slow_clock(monkeypatch):
    """No two runs start in the same second, as on a busy machine."""
    seconds = count(1_800_000_000)
    monkeypatch.setattr("bundlegate.api.Workspace.now", lambda _: next(seconds))
