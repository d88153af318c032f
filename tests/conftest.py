import json
import os
import shutil
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from bundlegate.cli.main import main
from tests.support import CORPORA, EXAMPLES, write_files

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """CI installs every tool, so there a skip is a failure unless its reason says `optional:`."""
    report = yield
    strict = os.environ.get("BUNDLEGATE_FAIL_ON_SKIP")
    if strict and report.skipped and "optional:" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped where every tool should be installed: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("BUNDLEGATE_CACHE_DIR", str(folder))
    return folder


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `bundlegate` in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def lint(cli):
    """Writes the files as the bundle `b`, and returns each finding as (rule, path, line)."""

    def run(files, *options):
        shutil.rmtree("b", ignore_errors=True)
        report = cli("lint", write_files("b", files), "--format", "json", *options).json
        return [(f["rule"], f["path"].removeprefix("b/"), f["line"]) for f in report["findings"]]

    return run


@pytest.fixture
def examples(cli):
    """The example bundles, copied to `bundles/` in the working directory."""
    return Path(shutil.copytree(EXAMPLES, "bundles"))


@pytest.fixture
def corpus(tmp_path):
    """Unpacks a public bundle by name."""

    def unpack(name):
        archive = CORPORA / f"{name}.tar.xz"
        if not archive.exists():
            pytest.skip("optional: the public corpora are not beside this checkout")
        with tarfile.open(archive) as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
            tar.extractall(tmp_path / "corpora")
        return tmp_path / "corpora" / name

    return unpack
