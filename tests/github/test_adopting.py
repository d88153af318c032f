"""`init --github`."""

import json
from pathlib import Path

import pytest
from pre_commit.clientlib import load_config

from bundlegate.github.repository_setup import HOOKS, WORKFLOW, ActionOrigin, workflow
from tests.github.fake_github import git
from tests.support import write_files

COMMIT = "1" * 40


@pytest.fixture
def installed(cli, monkeypatch, tmp_path):
    """Puts an installer's record of bundlegate first on the path."""

    def record(**direct_url):
        files = {"METADATA": "Name: bundlegate\n", "direct_url.json": json.dumps(direct_url)}
        write_files(tmp_path / ".packages/bundlegate-1.dist-info", files)
        monkeypatch.syspath_prepend(tmp_path / ".packages")

    return record


def init(cli, folder="bundles/p", *options):
    return cli("init", folder, "--project-id", "P", "--github", *options)


def test_workflow_and_hook_are_pinned_to_what_was_installed(cli, installed):
    installed(url="https://github.com/county/bundlegate.git", vcs_info={"commit_id": COMMIT})
    assert init(cli).code == 0
    assert Path(WORKFLOW).read_text() == workflow(ActionOrigin("county/bundlegate", COMMIT))
    [hook] = load_config(HOOKS)["repos"]
    assert (hook["repo"], hook["rev"]) == ("https://github.com/county/bundlegate", COMMIT)
    assert not Path("bundlegate.toml").exists()


def test_a_clone_is_pinned_to_its_latest_commit_that_github_has(cli, installed, tmp_path):
    git(".", "init", "clone")
    git("clone", "remote", "add", "origin", "git@github.com:county/bundlegate.git")
    git("clone", "commit", "--allow-empty", "-m", "Pushed")
    git("clone", "update-ref", "refs/remotes/origin/HEAD", "HEAD")
    git("clone", "commit", "--allow-empty", "-m", "Not pushed")
    installed(url=(tmp_path / "clone").as_uri(), dir_info={})
    init(cli)
    assert f"county/bundlegate@{git('clone', 'rev-parse', 'HEAD^')}" in Path(WORKFLOW).read_text()


def test_an_unknown_source_is_asked_for_and_never_guessed(cli, installed):
    installed(url="file:///wheels/bundlegate.whl", archive_info={})
    assert "replace OWNER and COMMIT" in init(cli).out
    assert init(cli, "bundles/q", "--github-source", "county").code == 2


def test_existing_files_are_kept_and_a_bundle_outside_the_roots_is_covered(cli):
    write_files(".", {HOOKS: "repos: []\n"})
    result = init(cli, "anlegg/sør", "--github-source", f"county/bundlegate@{COMMIT}")
    assert Path(HOOKS).read_text() == "repos: []\n"
    assert "- id: bundlegate-lint" in result.out
    assert "anlegg/sør" in cli("lint").out
    assert "Add annet to `roots`" in init(cli, "annet").out
