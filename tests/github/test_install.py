"""Every job works without the packages that the action leaves out for it."""

import os
import re
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest

from tests.github.hosted import OFFICE, finished, settings
from tests.support import REPOSITORY, write_files

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from bundlegate.cli.main import main
sys.exit(main(["ci", *sys.argv[2:]]))
"""


@pytest.fixture
def left_out(tmp_path):
    """Runs the install script against a `uv` that only prints its arguments."""
    folder = write_files(tmp_path / "bin", {"uv": '#!/bin/sh\necho "$@"\n'})
    (folder / "uv").chmod(0o755)

    def packages(event, mode="dry-run", site="auto", extras=""):
        inputs = {"GITHUB_EVENT_NAME": event, "MODE": mode, "SITE": site, "EXTRAS": extras}
        said = subprocess.check_output(
            ["bash", REPOSITORY / ".action/install", "venv"],
            env={"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", **inputs},
            text=True,
        )
        lists = "".join((REPOSITORY / f).read_text() for f in re.findall(r"--excludes (\S+)", said))
        return set(re.findall(r"^[\w-]+", lists, re.MULTILINE))

    return packages


@pytest.fixture
def job(repo, left_out):
    def run(event, mode="dry-run", *options, site="auto"):
        absent = left_out(event.name, mode, site)
        modules = [
            module
            for module, owners in packages_distributions().items()
            if absent.issuperset(owner.lower().replace("_", "-") for owner in owners)
        ]
        assert "xlsxwriter" in modules
        workspace, environment = repo.runner(event)
        command = sys.executable, "-c", WITHOUT, " ".join(modules), f"--mode={mode}"
        done = subprocess.run(
            [*command, f"--site={site}", *options],
            cwd=workspace,
            env=os.environ | environment | {"TMPDIR": str(repo.folder)},  # and so no cached frame
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return finished(done.returncode, done.stdout, environment)

    return run


def test_only_a_live_command_or_an_extra_gets_the_model_s_client(left_out):
    assert "openai" in left_out("pull_request", "live") & left_out("issue_comment")
    assert "openai" not in left_out("issue_comment", "live") | left_out("workflow_dispatch", "live")
    assert left_out("issue_comment", "live", extras="azure") == set()


def test_from_the_gate_to_a_promotion(repo, job, model):
    repo.commit("main", {"bundlegate.toml": settings(model, '[site]\nlanguage = "nb"')})
    body = "\n```python\nx = 1\n```\n\n$$x^2$$\n"
    change = repo.propose({f"{OFFICE}/project.md": repo.read(f"{OFFICE}/project.md") + body})
    assert "site" not in job(change, site="none").outputs
    assert "site" in job(change).outputs
    order = f"/bundlegate run {repo.head}"
    assert job(repo.comment("writer", order)).outputs["status"] == "done"
    assert "site" in job(repo.comment("writer", order), "live").outputs
    verdict_id = re.search(r"/verdict (\w+)", repo.said("pr1")[-1])[1]
    answer = f"/verdict {verdict_id} adjust 0,81 Less\n\n/bundlegate promote {verdict_id}"
    assert "site" in job(repo.comment("writer", answer)).outputs
    assert len(repo.github.pulls) == 2


def test_a_sharded_run_and_its_verdict_need_none_of_the_site_s_packages(repo, job, model):
    repo.commit("main", {"bundlegate.toml": settings(model)})
    repo.propose({f"{OFFICE}/project.md": repo.read(f"{OFFICE}/project.md") + "More.\n"})
    order = repo.comment("writer", f"/bundlegate run {repo.head}")
    job(order, "live", "--stage=plan", "--shards=2", site="none")
    job(order, "live", "--stage=run", "--shard=1", site="none")
    job(order, "dry-run", "--stage=merge", site="none")
    verdict_id = re.search(r"/verdict (\w+)", repo.said("pr1")[-1])[1]
    answer = f"/verdict {verdict_id} approve\n\n/bundlegate promote {verdict_id}"
    assert "site" not in job(repo.comment("writer", answer), site="none").outputs
    assert len(repo.github.pulls) == 2


def test_a_bundle_s_price_tables_are_read_without_the_spreadsheet_readers():
    """A standing derives a baseline from them, if its run did."""
    code = "import sys; sys.modules['python_calamine'] = None\n"
    code += "import bundlegate.authoring.prices.sources"
    subprocess.run([sys.executable, "-c", code], check=True)
