"""The command outside this checkout."""

import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import REPOSITORY

pytestmark = pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@pytest.fixture
def source(cli):
    """The project's files as they stand now, committed or not, in a repository of their own."""
    for folder in ("compiler", "runner", "site"):
        shutil.copytree(REPOSITORY / folder, Path("source", folder))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, "source")
    git = "git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (("init", "--quiet"), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Source")):
        run(*git, *step)
    return Path("source").resolve()


def wheel(source):
    run("uv", "build", "--quiet", "--out-dir", "dist", source)
    return next(Path("dist").glob("*.whl"))


def git_url(source):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_gate_runs_once_installed(source, examples, package):
    constraints = REPOSITORY / "constraints.txt"
    install = "uv", "tool", "run", "--isolated", "--constraints", constraints
    out = run(*install, "--from", package(source), "bundlegate", "gate")
    assert "Gate passed" in out
    assert Path("build/site/veglys-fv-soer/tiltak-led.html").is_file()


def test_the_demo_runs_from_a_wheel_with_no_bundles_at_hand(source):
    install = "uv", "tool", "run", "--isolated", "--constraints", REPOSITORY / "constraints.txt"
    out = run(*install, "--from", wheel(source), "bundlegate", "demo")
    assert "realiseringsgrad=0.8" in out.partition("run B's prompt")[2]


@pytest.mark.parametrize("platform", ["linux", "macos", "windows"])
def test_every_dependency_has_a_wheel_for_the_newest_python(platform):
    """Where uv picks that Python, the first command would otherwise need a compiler."""
    target = "--python-version", "3.15", "--python-platform", platform, "--no-python-downloads"
    wheels_only = "--only-binary", ":all:", "--all-extras"
    development = "--group", f"{REPOSITORY / 'pyproject.toml'}:dev"  # `uv run` installs these too
    pins = run(
        "uv", "pip", "compile", REPOSITORY / "pyproject.toml", *target, *wheels_only, *development
    )
    assert "pydantic==" in pins


def test_every_package_in_the_wheel_is_marked_as_typed(source):
    """A type checker takes what the API imports from an unmarked package to be `Any`."""
    with ZipFile(wheel(source)) as archive:
        names = set(archive.namelist())
    packages = {name.split("/")[1] for name in names if name.startswith("bundlegate/")}
    assert {"api", "app", "formats"} <= packages
    assert {f"bundlegate/{package}/py.typed" for package in packages} <= names
