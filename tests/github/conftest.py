import pytest

from tests.github.fake_github import FakeGitHub


@pytest.fixture
def github(tmp_path_factory):
    with FakeGitHub(tmp_path_factory.mktemp("github")) as server:
        yield server
