"""Runs the commands that the manual shows, page by page and in the order they stand."""

import io
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from bundlegate.cli.main import COMMANDS
from tests.factory.files import word, xlsx
from tests.models.conftest import own_environment, server  # noqa: F401
from tests.models.server import UNSUPPORTED, call
from tests.support import REPOSITORY, write_files

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
WALK_THROUGHS = [REPOSITORY / "docs/walk-through.md", REPOSITORY / "docs/gjennomgang.md"]
PLACEHOLDER = re.compile(
    r"\b(FILE|SOURCE)\b"
)  # such a line shows a syntax; its options are checked

# What a model answers, by a key of the schema that it is sent.
REPLIES = {
    "steps": {"steps": ["Les kravene til stenging."]},
    "approaches": {
        "approaches": [
            {
                "label": "Samordnet stenging",
                "description": "Færre netter.",
                "citations": ["drift/stenging.md"],
                "affected_codes": [],
            }
        ]
    },
    "calculation": UNSUPPORTED,
    "ready": {"ready": True},
    "rate": {"answer": "approve", "reason": "Enig."},
    "status": {"status": "declined", "reason": "The bundle does not say."},
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if re.search(r"(^|uv run |\| )bundlegate ", line)]


def answer(request):
    schema = json.dumps(request.body.get("response_format"))
    for key, reply in REPLIES.items():
        if f'"{key}":' in schema:
            return reply
    if request.body.get("tools") and "drift/stenging.md" not in request.text:
        return call("read_file", path="drift/stenging.md")
    return "DONE"


def git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def two_revisions(cli):
    for name in ("office", "old", "new"):
        shutil.copytree("bundles/bygg-energi-mikro", f"bundles/{name}")
        index = Path("bundles", name, "index.md")
        index.write_text(index.read_text().replace("bygg-energi-mikro", name))
    cli("build", "--no-site")
    for name in ("old", "new"):
        shutil.copy(f"build/artefacts/{name}.zip", ".")
    shutil.copy("bundles/office/mandate.json", ".")
    git("init", "--initial-branch", "main")
    git("add", "bundles")
    git("commit", "--no-gpg-sign", "-m", "Bundles")
    for tag in ("v1", "v2"):
        git("tag", tag)


def source_material(_):
    rows = [["Kode", "Enhet", "Mengde", "Enhetspris"], ["EL", "kWh", 300_000, 1.2]]
    document = word(lambda it: it.add_paragraph("250 armaturer på 150 W, og nye på 90 W"))
    write_files(".", {"tiltak.csv": blocks(REPOSITORY / "docs/building-a-bundle.md", "csv")[0]})
    write_files(".", {"priser.xlsx": xlsx(rows), "dokumenter/tilstand.docx": document})


def two_projects(_):
    shutil.copytree("bundles/veglys-fv-soer", "roads")
    shutil.copytree("bundles/tunnel-hauglia", "tunnel")
    approach = {"id": "led", "label": "LED", "bundle_id": "veglys-fv-soer"}
    goals = blocks(REPOSITORY / "docs/running.md", "json")[-1]
    write_files(
        ".", {"m.json": {"objective": "Save", "approaches": [approach]}, "goals.json": goals}
    )


def unfinished_runs(cli):
    for name in ("run-004", "run-005"):
        cli("run", "BYGG-KONTOR-NORD", "--run-id", name, "--max-tokens", "7000")


def shown_proposal(_):
    write_files(".", {"proposal.json": blocks(REPOSITORY / "docs/validator.md", "json")[0]})


# What a page takes for granted, beside the example bundles.
SCENES = {
    "building-a-bundle.md": source_material,
    "lint-and-diff.md": two_revisions,
    "models.md": unfinished_runs,
    "running.md": two_projects,
    "validator.md": shown_proposal,
    "verdicts.md": lambda _: write_files(".", {"reply.txt": "Enig."}),
}


def run_line(cli, monkeypatch, line):
    words = shlex.split(line, comments=True)
    arguments = words[words.index("bundlegate") + 1 :]
    if PLACEHOLDER.search(line) or arguments == ["serve"]:  # it never returns
        arguments = [arguments[0], "--help"]
    typed = words[1].replace("\\n", "\n") if words[0] == "printf" else "approve\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    result = cli(*arguments)
    assert result.code == 0, f"{line}\n{result.out}{result.err}"
    return result


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) and page not in WALK_THROUGHS],
    ids=lambda page: page.name,
)
def test_the_commands_on_a_page_succeed(cli, examples, server, monkeypatch, page):  # noqa: F811
    server.answer = answer
    Path("bundlegate.toml").write_text(f'[profiles.local]\nbase_url = "{server.url}"\n')
    SCENES.get(page.name, lambda _: None)(cli)
    for line in commands(page):
        run_line(cli, monkeypatch, line)


@pytest.mark.parametrize("page", WALK_THROUGHS, ids=lambda page: page.name)
def test_a_walk_through_leads_from_an_empty_folder_to_the_list_it_shows(cli, monkeypatch, page):
    text = page.read_text("utf-8")
    write_files(".", dict(re.findall(r"^`([\w.]+)` .*\n\n```(?!sh)\w+\n([^`]*)```", text, re.M)))
    lines = commands(page)
    [choice] = (line for line in lines if " portfolio " in line)
    for line in lines:
        result = run_line(cli, monkeypatch, line)
        if line == lines[0]:
            assert result.out.count("VALIDATED (traced)") == 3
        if line == choice:
            plan = run_line(cli, monkeypatch, f"{line} --format json").json

    shown = {
        (*(int(re.sub(r"\D", "", cell)) for cell in amounts), funded in ("Yes", "Ja"))
        for *amounts, funded in re.findall(r"\| ([\d, ]+) \| ([\d, ]+) \| (\w+) \|$", text, re.M)
    }
    assert shown == {(m["expected"], round(m["npv"]), m["selected"]) for m in plan["measures"]}
    assert Path("plan.xlsx").exists()


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_option_that_the_manual_names_exists(cli):
    helps = "".join(cli(command, "--help").out for command in COMMANDS)
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "benchmarks.md")
    named = set(re.findall(r"(?:`|bundlegate [^`\n]* \[?)(--[a-z][a-z-]+)", text))
    assert named - set(re.findall(r"--[a-z-]+", helps)) == set()


def test_the_manual_has_no_broken_link(cli):
    for name in ("docs", ".github"):
        shutil.copytree(REPOSITORY / name, Path("manual", name.lstrip(".")))
    shutil.copy(REPOSITORY / "CHANGELOG.md", "manual")
    shutil.copy(REPOSITORY / "README.md", "manual/index.md")
    for page in Path("manual/docs").glob("*.md"):  # hidden folders are outside a bundle
        page.write_text(page.read_text("utf-8").replace("../.github/", "../github/"), "utf-8")
    findings = cli("lint", "manual", "--format", "json").json["findings"]
    assert [finding for finding in findings if finding["rule"].startswith("broken-")] == []
