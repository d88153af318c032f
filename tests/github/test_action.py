"""action.yml and the workflows, under the tools that GitHub's users check them with."""

import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest
import yaml

from bundlegate.github.flow.step import Inputs
from bundlegate.github.repository_setup import WORKFLOW, ActionOrigin, workflow
from tests.support import REPOSITORY, write_files

TOOLS = os.environ.get("BUNDLEGATE_TEST_ACT")
needs_tools = pytest.mark.skipif(not TOOLS, reason="needs act and actionlint: .ci/tools/act.sh")


@pytest.fixture
def workflows(tmp_path):
    """Our own, the one that `init` writes, and those that the manual shows."""
    manual = (REPOSITORY / "docs/github.md").read_text().replace("@COMMIT", f"@{'1' * 40}")
    shown = re.findall(r"```yaml\n(name: .*?)```", manual, re.DOTALL)
    whole = workflow(ActionOrigin("county/bundlegate", "1" * 40))
    [pages_job] = re.findall(r"```yaml\n(  pages:.*?)```", manual, re.DOTALL)
    [sign_in] = re.findall(r"```yaml\n(- uses: azure.*?)```", manual, re.DOTALL)
    texts = [whole, whole + indent(sign_in, " " * 6) + pages_job, *shown]
    write_files(tmp_path, {f"{n}.yml": text for n, text in enumerate(texts)})
    assert shown
    return [*REPOSITORY.glob(".github/workflows/*"), *tmp_path.glob("*.yml")]


def succeeds(*command, **options):
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]


def test_our_workflow_is_the_one_that_users_get():
    assert (REPOSITORY / WORKFLOW).read_text() == workflow(None)


def test_nested_actions_are_pinned_by_commit():
    for file in (REPOSITORY / "action.yml", *REPOSITORY.glob(".github/workflows/*")):
        for used in re.findall(r"uses: (\S+)", file.read_text()):
            assert re.fullmatch(r"\./|\S+@[0-9a-f]{40}", used)


def test_every_input_reaches_the_command_and_the_manual():
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    [step] = (step for step in action["runs"]["steps"] if step.get("id") == "ci")
    passed = {
        flag: step["env"][name] for flag, name in re.findall(r'--(\S+)="\$(\w+)"', step["run"])
    }
    names = (field.replace("_", "-") for field in Inputs._fields)
    assert passed == {name: f"${{{{ inputs.{name} }}}}" for name in names}
    manual = (REPOSITORY / "docs/github.md").read_text()
    assert [
        name for name in (*action["inputs"], *action["outputs"]) if f"`{name}`" not in manual
    ] == []


def test_zizmor(workflows):
    succeeds(Path(sys.executable).with_name("zizmor"), "--offline", "action.yml", *workflows)


@needs_tools
def test_actionlint(workflows):
    succeeds(f"{TOOLS}/actionlint", *workflows)


@needs_tools
def test_from_broken_link_to_promoted_verdict_under_act(tmp_path):
    def uv(*arguments):
        return subprocess.check_output(["uv", *arguments], text=True).strip()

    program = os.environ.get("UV") or subprocess.getoutput("command -v uv")
    environment = {
        **os.environ,
        "PATH": os.pathsep.join((TOOLS, str(Path(program).parent), os.environ["PATH"])),
        "UV_CACHE_DIR": uv("cache", "dir"),
        "UV_PYTHON": str(Path(sys.executable).resolve()),
        "UV_OFFLINE": "1",
    }
    isolated = ("unshare", "--net", "--map-root-user")
    succeeds(*isolated, sys.executable, "-m", "tests.github.story", tmp_path, env=environment)
