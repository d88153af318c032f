"""Damaged input gets a finding or a refusal. A traceback would be raised through `cli`."""

import json
import shutil
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from bundlegate.formats.manifest import MANIFEST, manifest_hashes
from bundlegate.github.commands import commands_in
from tests.models.server import LED
from tests.stress.mutations import damaged_json, damaged_markdown, spliced
from tests.support import EXAMPLES

SAMPLE = EXAMPLES / "veglys-fv-soer"
ARITHMETIC = (*"()*/+-^%,.e ²٣_×", "**", "/0", "1e999", "9" * 400, "*1e18" * 50, "min(", "(" * 99)


@pytest.fixture
def artefact(cli):
    cli("build", EXAMPLES / "bygg-energi-mikro", "--no-site")
    return Path("build/artefacts/bygg-energi-mikro.zip")


def is_answered(result):
    return result.code in (0, 1) and bool(result.out or result.err)


@pytest.mark.parametrize(
    ("files", "damage"), [("*.md", damaged_markdown), ("*.json", damaged_json)]
)
def test_a_damaged_bundle(cli, files, damage):
    for seed in range(25):
        chance = Random(seed)
        bundle = shutil.copytree(SAMPLE, Path(f"b{seed}"))
        file = chance.choice(sorted(bundle.glob(files)))
        file.write_bytes(damage(chance, file.read_text("utf-8")).encode())
        form = chance.choice(("text", "json", "sarif", "github"))
        assert is_answered(cli("lint", bundle, "--fix", "--format", form)), seed
        assert is_answered(cli("gate", bundle, *(["--no-site"] if seed % 8 else []))), seed


def test_a_damaged_proposal(cli, artefact):
    for seed in range(150):
        chance = Random(seed)
        expression = spliced(chance, LED["calculation"]["expression"], ARITHMETIC)
        miscalculated = LED | {"calculation": LED["calculation"] | {"expression": expression}}
        text = damaged_json(chance, json.dumps(LED)) if seed % 2 else json.dumps(miscalculated)
        Path("p.json").write_bytes(text.encode())
        assert is_answered(cli("validate", "p.json", "--bundle-dir", artefact)), seed


def test_an_artefact_with_damaged_bytes(cli, artefact):
    intact = cli("context", artefact)
    for seed in range(100):
        chance, content = Random(seed), bytearray(artefact.read_bytes())
        content[-chance.randrange(1, 1500)] = chance.randrange(256)
        Path("a.zip").write_bytes(content)
        result = cli("context", "a.zip")
        assert result == intact or (result.code, result.out) == (1, ""), seed


def test_a_damaged_manifest_that_is_sealed_again(cli, artefact):
    with ZipFile(artefact) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for seed in range(100):
        text = damaged_json(Random(seed), members[MANIFEST].decode())
        try:
            manifest = json.loads(text)
            text = json.dumps(manifest | manifest_hashes(manifest))
        except (ValueError, TypeError, AttributeError):
            pass  # too damaged to seal
        with ZipFile("a.zip", "w") as archive:
            for name, content in (members | {MANIFEST: text}).items():
                archive.writestr(name, content)
        assert is_answered(cli("context", "a.zip")), seed


def test_a_command_is_answered_whatever_follows_it():
    for seed in range(500):
        rest = spliced(Random(seed), "abc adjust 0,81 since\n/bundlegate run p abcdef1")
        assert commands_in(f"/verdict x{rest}"), seed


@pytest.mark.parametrize(
    ("escapes", "is_whole"),
    [(r"\ud83d", False), (r"\uDE00", False), (r"\ud83d\ude00", True), (r"\\ud83d", True)],
)
def test_half_a_character_in_json_is_named(cli, artefact, escapes, is_whole):
    Path("p.json").write_text(json.dumps(LED | {"measure": "HERE"}).replace("HERE", escapes))
    result = cli("validate", "p.json", "--bundle-dir", artefact)
    assert (result.code == 0) == is_whole
    assert (f"line 1: {escapes} is only half of a character" in result.out) != is_whole
