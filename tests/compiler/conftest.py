import os
import subprocess

import pytest

from tests.compiler.changing import OLD
from tests.support import write_files


@pytest.fixture
def git(cli, monkeypatch):
    """Makes the working directory a repository, untouched by the user's own git settings."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")

    def run(*arguments, check=True):
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=check)

    run("init", "--quiet", "--initial-branch", "main")
    return run


@pytest.fixture
def commit(git):
    """Commits `OLD` as `bundles/p`, and then whatever it is called with."""

    def run(files):
        write_files(".", files)
        git("add", "--all")
        git("commit", "--message", "change")

    run({f"bundles/p/{name}": content for name, content in OLD.items()})
    return run
