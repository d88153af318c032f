import os
import subprocess

import pytest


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
