"""`bundlegate.api`, as a program uses it."""

import asyncio
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

from bundlegate import api
from bundlegate.api import Announced, ModelProgress, Refusal, UsageError, Workspace
from bundlegate.cli.commands.demo import FILES
from bundlegate.llm.scripted import Scripted
from tests.support import EXAMPLES, REPOSITORY, index, project, write_files

PROPOSAL = {
    "measure": "New lamps",
    "affected_items": [{"code": "EL", "quantity": 300_000, "unit_cost": Decimal("1.0")}],
    "claimed_saving_nok": 30_000,
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch, capfd):
    """The working directory has broken settings, gets no file, and nothing is printed."""
    folder = write_files(tmp_path / "elsewhere", {"bundlegate.toml": "not toml"})
    monkeypatch.chdir(folder)
    yield
    assert [path.name for path in folder.iterdir()] == ["bundlegate.toml"]
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def root(tmp_path):
    shutil.copytree(FILES / "bundle", tmp_path / "root/bundles/depot")
    shutil.copy(FILES / "replies.json", tmp_path / "root")
    return write_files(tmp_path / "root/bundles/p", project()).parent.parent


def test_findings_and_settings_belong_to_the_workspace(root):
    write_files(root, {"bundles/p/index.md": index("project.md", "gone.md")})
    workspace = Workspace.open(root)
    [broken] = [each for each in workspace.lint().findings if each.rule == "broken-link"]
    assert broken.path == "bundles/p/index.md"
    write_files(root, {"bundlegate.toml": "[lint.paths.'bundles/p']\nbroken-link = 'off'"})
    assert workspace.lint("bundles/p").passed


def test_a_proposal_may_be_a_dict_a_record_or_a_file(root):
    workspace = Workspace.open(root)
    write_files(root, {"p.json": api.Proposal(**PROPOSAL).to_json()})
    for proposal in (PROPOSAL, api.Proposal(**PROPOSAL), "p.json"):
        assert workspace.validate(proposal, "bundles/p").outcome_type == "validated"
    assert workspace.validate({"measure": "x"}, "bundles/p").failed_check == "shape"
    with pytest.raises(Refusal, match="does not exist"):
        workspace.validate(PROPOSAL, "bundles/none")


def test_gate_build_and_diff_work_in_the_workspaces_repository(root):
    identity = "-c", "user.name=t", "-c", "user.email=t@example.org"
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "first"]):
        subprocess.run(["git", "-C", root, *command], check=True, capture_output=True)
    write_files(root, {"bundles/p/index.md": index("project.md", "gone.md")})
    workspace = Workspace.open(root)
    report = workspace.gate(base="HEAD")
    assert not report.passed
    assert report.site == root / "build/site/index.html"
    assert report.diff.new_findings == workspace.diff("HEAD").new_findings
    assert [each.path for each in report.diff.new_findings] == ["bundles/p/index.md"]
    assert str(root) not in report.comment.read_text()
    assert [each.path.name for each in workspace.build("out").artefacts] == ["demo-depot.zip"]


def test_a_plan_writes_nothing_and_a_run_tells_its_progress(root):
    events = []
    plan = Workspace.open(root, on_event=events.append).plan(
        "bundles/depot", scripted_replies="replies.json"
    )
    assert list(plan.dry_run().by_path) == ["bundles/depot"]
    assert not (root / "ledger").exists()
    result = plan.run()
    assert (result.run_id, result.stopped) == ("run-001", None)
    kinds = [type(event) for event in events]
    assert kinds.index(Announced) < kinds.index(ModelProgress)


def test_everything_works_inside_an_event_loop_and_two_workspaces_at_once(root, tmp_path):
    other = shutil.copytree(root, tmp_path / "other")
    write_files(other, {"bundlegate.toml": "run.max_tokens = 54321"})

    async def both():
        workspaces = Workspace.open(root), Workspace.open(other)
        assert workspaces[0].gate().passed
        plans = [each.plan("bundles/depot", scripted_replies="replies.json") for each in workspaces]
        return [*await asyncio.gather(*(plan.run_async() for plan in plans)), plans[0].run()]

    with ThreadPoolExecutor() as apart:  # from any event loop that a browser test holds
        results = apart.submit(asyncio.run, both()).result()
    runs = [result.runs[0] for result in results]
    assert [run.config.run_id for run in runs] == ["run-001", "run-001", "run-002"]
    assert [run.config.announcement.caps.max_tokens for run in runs] == [100_000, 54321, 100_000]
    assert all(run.settlement.validated for run in runs)


def test_a_cancelled_run_is_settled_and_can_be_resumed(root, monkeypatch):
    workspace = Workspace.open(root)

    async def cancelled():
        plan = workspace.plan("bundles/depot", scripted_replies="replies.json")
        async with asyncio.timeout(0.2):
            await plan.run_async()

    with monkeypatch.context() as patch, ThreadPoolExecutor() as apart:
        patch.setattr(Scripted, "send", lambda *_: asyncio.sleep(60))
        with pytest.raises(TimeoutError):
            apart.submit(asyncio.run, cancelled()).result()
    assert (
        '"stopped": "interrupted"' in (root / "ledger/outbox/run-001-settlement.json").read_text()
    )
    result = workspace.plan("bundles/depot", scripted_replies="replies.json", resume=True).run()
    assert (result.run_id, result.is_finished) == ("run-001", True)


def test_a_run_id_cannot_name_another_folder(root):
    with pytest.raises(UsageError, match="not safe in a file name"):
        Workspace.open(root).plan("bundles/p", from_mandate=True, run_id="../x")


def test_the_manual_names_everything_and_its_examples_run(tmp_path):
    page = (REPOSITORY / "docs/api.md").read_text()
    assert [name for name in api.__all__ if name not in page or not getattr(api, name)] == []
    shutil.copytree(EXAMPLES, tmp_path / "bundles")
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"validated" in done.stdout
    assert Path(tmp_path, "ledger/outbox/run-001-settlement.json").exists()


def test_nothing_that_is_published_names_the_workspaces_folder(tmp_path):
    root = tmp_path / "published"
    shutil.copytree(EXAMPLES, root / "bundles")
    shutil.copytree(EXAMPLES / "tunnel-hauglia", root / "bundles/same-id")
    lost = {"bundle.txt": "name: lost\nbundle_id: lost\n", "mandate.json": {"objective": "Save"}}
    write_files(root / "bundles/contexts/lost", lost)
    report = Workspace.open(root).gate()
    assert "bundles/tunnelkrav has the id tunnelkrav" in report.comment.read_text()
    assert str(root) not in str(report.lint.findings)
    published = (path for path in (root / "build").rglob("*") if path.is_file())
    assert [path for path in published if bytes(root) in path.read_bytes()] == []


def test_only_the_workspaces_own_folder_is_taken_out_of_a_text(root):
    text = f"{root}/a, {root}-old/b and /copy{root}/c are not in {root}."
    assert Workspace.open(root).shorten(text) == f"a, {root}-old/b and /copy{root}/c are not in .."
    assert Workspace.open(root.anchor).shorten("a/b, 1/2") == "a/b, 1/2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_tokens": 0}, "max_tokens must be a whole number above zero, not 0"),
        ({"max_rounds": -1}, "max_rounds must be"),
        ({"top_k": 1.5}, "top_k must be"),
        ({"from_mandate": True, "model": "m"}, "model cannot go with from_mandate"),
        ({"scripted_replies": "replies.json", "profile": "openai"}, "profile cannot go with"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(root, options, message):
    with pytest.raises(UsageError, match=message):
        Workspace.open(root).plan("bundles/depot", **options)


def test_values_of_the_wrong_kind_are_expected_failures(root):
    workspace = Workspace.open(root)
    with pytest.raises(Refusal, match="the proposal holds a set"):
        workspace.validate({**PROPOSAL, "citations": {"project.md"}}, "bundles/p")
    with pytest.raises(UsageError, match="not 'approved'"):
        workspace.give_verdict("abcdef12", "approved", by="me", reason="Sound")
    with pytest.raises(Refusal, match="is a path, not a project id"):
        workspace.plan(project_id="bundles/p")


def test_an_artefact_is_verified_and_a_damaged_one_refused(root):
    workspace = Workspace.open(root)
    workspace.build(site=False)
    assert workspace.verify("build/artefacts/p.zip").project_id == "P"
    (root / "build/artefacts/p.zip").write_bytes(b"PK")
    with pytest.raises(Refusal):
        workspace.verify("build/artefacts/p.zip")


def test_exploring_gives_a_mandate_and_scoring_gives_marks(tmp_path):
    root = tmp_path / "root"
    shutil.copytree(EXAMPLES, root / "bundles")
    path, context = "drift/stenging.md", "bundles/contexts/tunnel-2027"
    idea = {"label": "Færre netter", "description": "Samle.", "citations": [path]}
    files = {
        "explore.json": {
            "manager": [{"steps": ["Les."]}],
            "navigator": [{"call": {"name": "read_file", "arguments": {"path": path}}}, "DONE"],
            "hypothesiser": [{"approaches": [idea | {"affected_codes": []}]}],
        },
        "run.json": {"proposer": [{"answer": "unsupported", "rationale": "Ingen tall."}] * 4},
        "score.json": {"scorer": [{"status": "declined", "reason": "Står ikke der."}] * 2},
    }
    workspace = Workspace.open(write_files(root, files))
    found = workspace.explore("Hvor?", "bundles/tunnelkrav", scripted_replies="explore.json")
    assert [each.label for each in found.mandate.approaches] == ["Færre netter"]
    with pytest.raises(UsageError):
        workspace.explore("Hvor?")
    workspace.plan(context=context, allow_unanchored=True, scripted_replies="run.json").run()
    score = workspace.score(context, scripted_replies="score.json")
    assert [each.outcome for each in score.questions] == ["declined"] * 2
    assert not score.marks.is_full
