"""A rebuild draws only what changed, and must give what a build from nothing gives."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import concept, index, project, write_files

NAMES = ["a", "b", "c", "d/e", "d/f", "d/index"]


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_warm_cache_changes_neither_the_site_nor_the_artefacts(cli, examples):
    files = project({"EL": (300_000, 1.0)})
    for name in ("cost-baseline.json", "validator-input.json"):
        for copy in ("tunnel-2027", "twin"):
            write_files(examples / "contexts" / copy, {name: files[name]})
    for name in ("bundle.txt", "mandate.json"):
        text = (examples / "contexts/tunnel-2027" / name).read_text("utf-8")
        write_files(examples / "contexts/twin", {name: text.replace("Finn", "Vis")})
    (examples / "contexts/tunnel-2027/fasit.json").unlink()
    assert cli("gate", "--out", "gated", "--no-site").code == 0
    cli("lint")
    cli("build", "--outbox-dir", "gated/outbox")
    cli("build", "--outbox-dir", "gated/outbox", "--out", "clean", "--no-cache")
    assert b"What is proposed" in Path("build/site/_site/sets/twin/index.html").read_bytes()
    assert snapshot("build") == snapshot("clean")


def test_the_real_command_freezes_beside_the_site_with_the_same_result(cli, examples):
    """In a process of its own, where no test runner's thread keeps it from forking."""

    def build():
        command = Path(sys.executable).with_name("bundlegate"), "build"
        return subprocess.run(command, capture_output=True, text=True)

    build()
    assert build().returncode == 0  # now with the number files recalled from the cache
    cli("build", "--out", "clean", "--no-cache")
    assert snapshot("build") == snapshot("clean")

    Path("build/artefacts/tunnelkrav.zip").write_text("mine")
    refused = build()
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith("build/artefacts/tunnelkrav.zip was not made by bundlegate")


def test_a_site_with_no_project_loads_neither_pydantic_nor_the_validator(cli, examples):
    build = "main(['build', 'bundles/tunnelkrav'])"
    script = f"import sys; from bundlegate.cli.main import main; {build}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Site:" in done.stdout
    assert not {"pydantic", "bundlegate.validator"} & set(done.stdout.split())


def test_a_rebuild_equals_a_clean_build_after_each_of_many_edits(cli):
    chance = random.Random(4)
    choices = {
        "word": ["lys", "vei", "blåbær"],
        "heading": ["# One", "# Two"],
        "link": [*(f"/{name}.md#one" for name in NAMES), "/p.svg"],
        "title": ["Title", "Tittel", "Other"],
        "type": ["reference", "hypothesis"],
        "description": ["Short", "Long"],
        "tags": ["[x]", "[X, y]"],
    }
    state = {name: {k: chance.choice(v) for k, v in choices.items()} for name in NAMES}

    def write(name):
        fields = dict(state[name])
        word, heading, link = (fields.pop(key) for key in ("word", "heading", "link"))
        body = f"{heading}\n\n{word} [x]({link}) ![](/p.svg)"
        write_files("b", {f"{name}.md": concept(body, **fields)})

    write_files("b", project() | {"index.md": index("project.md", "a.md")})
    for name in NAMES:
        write(name)
    cli("build", "b")
    others = ["picture", "delete", "costs", "site", "search", "language"]
    for edit in [*choices, "picture", *choices, *others]:
        name = chance.choice(NAMES)
        if edit in choices:
            state[name][edit] = chance.choice([v for v in choices[edit] if v != state[name][edit]])
            write(name)
        elif edit == "delete":
            Path(f"b/{name}.md").unlink(missing_ok=True)
        elif edit == "picture":
            Path("b/p.svg").write_text(f"<svg>{chance.random()}</svg>")
        elif edit == "costs":
            Path("b/cost-baseline.json").unlink(missing_ok=True)
        elif edit == "site":
            Path("build/site/b/project.html").write_text("tampered")
        elif edit == "search":
            Path("build/site/_site/search/index.js").unlink()
        else:
            Path("bundlegate.toml").write_text("[site]\nlanguage = 'nb'")
        shutil.rmtree("clean", ignore_errors=True)
        cli("build", "b")
        cli("build", "b", "--out", "clean", "--no-cache")
        assert snapshot("build/site") == snapshot("clean/site"), edit


def test_a_build_that_stopped_before_it_listed_its_search_files_is_made_whole(cli):
    write_files("b", {"index.md": index("a.md"), "a.md": concept()})
    cli("build", "b")
    whole, listing = snapshot("build/site"), Path("build/site/.bundlegate-files")
    listed = [name for name in json.loads(listing.read_bytes()) if "/search/" not in name]
    listing.write_text(json.dumps(listed))
    cli("build", "b")
    assert snapshot("build/site") == whole
