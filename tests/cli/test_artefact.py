"""`build`, `verify` and `context`."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bundlegate.base import limits
from tests.support import concept, index, project, write_files

ARTEFACT = Path("build/artefacts/b.zip")


@pytest.fixture
def built(cli):
    assert cli("build", write_files("b", project()), "--no-site").code == 0
    return members(ARTEFACT)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(contents):
    with zipfile.ZipFile(ARTEFACT, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            if content is not None:
                archive.writestr(name, content)


def test_the_bytes_depend_on_content_alone(examples):
    original = write_files(examples / "veglys-fv-soer", {"tall.csv": "a;b\n1;2\n"})
    elsewhere = Path("annet sted/kopi")
    for path in sorted(original.iterdir(), reverse=True):
        windows = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
        write_files(elsewhere, {path.name: windows})
        os.utime(elsewhere / path.name, (1e9, 1e9))

    def build(folder, seed):
        command = [sys.executable, "-m", "bundlegate.cli", "build", folder, "--no-site"]
        environment = os.environ | {"PYTHONHASHSEED": seed, "TZ": f"Etc/GMT+{seed}"}
        subprocess.run([*command, "--out", seed], env=environment, check=True, capture_output=True)
        return Path(seed, "artefacts/veglys-fv-soer.zip").read_bytes()

    assert build(original, "1") == build(elsewhere, "2")


def test_the_digest_follows_content_and_not_the_folder_name(cli, built):
    def digest(folder):
        return cli("build", folder, "--no-site", "--format", "json").json["artefacts"][0]["digest"]

    assert digest(shutil.copytree("b", "renamed")) == digest("b")
    write_files("renamed", {"project.md": concept("Other words.", type="project")})
    assert digest("renamed") != digest("b")


def test_binary_files_are_kept_and_orders_are_left_out(cli):
    image = b"\x89PNG\r\n\x1a\n\0\r\n"
    orders = {"mandate.json": {"objective": "Save"}, "sub/fasit.json": "{}", ".env": "KEY=1"}
    linked = {"a.png": image, "project.md": concept("![](a.png) [key](sub/fasit.json)")}
    cli("build", write_files("b", project() | orders | linked), "--no-site")
    held = members(ARTEFACT)
    assert held.keys() == {"manifest.json", "bundle/a.png", *(f"bundle/{n}" for n in project())}
    assert held["bundle/a.png"] == image


def test_an_intact_artefact_verifies(cli, built):
    assert "OK, 4 of 4 files intact, run-ready, anchored" in cli("verify", ARTEFACT).out
    manifest = json.loads(built["manifest.json"])
    assert manifest["reading_order"] == ["project.md"]
    assert cli("verify", ARTEFACT, "--format", "json").json["digest"] == manifest["digest"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"bundle/project.md": b"changed"}, "bundle/project.md was changed"),
        ({"bundle/extra.md": b"added"}, "added after the build: bundle/extra.md"),
        ({"bundle/cost-baseline.json": None}, "missing from it: bundle/cost-baseline.json"),
        ({"manifest.json": None}, "no manifest.json"),
        ({"manifest.json": b"[]"}, "not an object"),
        ({"manifest.json": b"{"}, "not an intact artefact"),
    ],
)
def test_a_changed_member_is_refused(cli, built, change, reason):
    rewrite(built | change)
    for command in (("verify",), ("context",), ("run", "--live-dry-run", "--bundle-dir")):
        result = cli(*command, ARTEFACT)
        assert (result.code, result.out) == (1, "")
        assert reason in result.err


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 3}, "format 3 is newer"),
        ({"reading_order": []}, "manifest.json was changed"),
        ({"bundle_id": "other"}, "manifest.json was changed"),
        ({"run_ready": False}, "manifest.json was changed"),
    ],
)
def test_a_changed_manifest_is_refused(cli, built, change, reason):
    rewrite(built | {"manifest.json": json.dumps(json.loads(built["manifest.json"]) | change)})
    assert reason in cli("verify", ARTEFACT).err


def test_a_cut_file_is_refused(cli, built):
    ARTEFACT.write_bytes(ARTEFACT.read_bytes()[:-60])
    assert "not an intact artefact" in cli("verify", ARTEFACT).err


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, 99])
def test_a_damaged_zip_directory_is_refused_by_name(cli, built, method):
    content = bytearray(ARTEFACT.read_bytes())
    content[content.rindex(b"PK\x01\x02") + 10] = method
    ARTEFACT.write_bytes(content)
    assert f"{ARTEFACT} is not an intact artefact" in cli("verify", ARTEFACT).err


def test_a_folder_is_no_artefact(cli, built):
    assert "the zip that `bundlegate build` writes" in cli("verify", "b").err


def test_the_unpacked_size_is_limited(cli, built, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert "unpacks past the limit" in cli("verify", ARTEFACT).err
    assert "past the limit" in cli("build", "b", "--no-site").out


def test_a_bundle_with_errors_loses_its_artefact_but_gets_its_site(cli, built):
    write_files("b", {"index.md": index("project.md", "gone.md")})
    result = cli("build", "b")
    assert (result.code, ARTEFACT.exists()) == (1, False)
    assert "errors leave none for b" in result.out
    assert Path("build/site/b/project.html").exists()


@pytest.mark.parametrize("mine", ["artefacts/b.zip", "site/notes.txt", "comment.md", "outbox/x"])
def test_a_file_that_bundlegate_did_not_make_is_left_alone(cli, mine):
    write_files("build", {mine: "mine"})
    result = cli("gate", write_files("b", project()))
    assert (result.code, Path("build", mine).read_text()) == (1, "mine")
    assert "was not made by bundlegate" in result.err


def test_output_inside_the_bundle_does_not_become_part_of_it(cli):
    write_files(".", project())
    first, second = (cli("gate", ".", "--no-site", "--format", "json").json for _ in range(2))
    assert second["passed"]
    assert first["artefacts"] == second["artefacts"]
    assert "is part of the bundle" in cli("gate", ".", "--out", ".").err


def test_the_context_is_the_index_then_each_reached_concept_depth_first(cli):
    verdict = {"type": "verdict", "decision": "approved", "description": "Fine"}
    files = {
        "index.md": "---\ntitle: Top\n---\n[a](a.md) [v](v.md) [sub](sub/) [b](b.md)\n",
        "a.md": concept("See [b](b.md).\n", title="2024"),
        "b.md": concept("Back to [a](a.md).\n", type="hypothesis"),
        "sub/index.md": index("c.md"),
        "sub/c.md": concept("Sea.\n", title="no"),
        "v.md": concept("[behind](behind.md)\n", **verdict),
        "behind.md": concept(),
    }
    result = cli("context", write_files("b", files))
    assert result.out == (
        "[a](a.md) [v](v.md) [sub](sub/) [b](b.md)\n"
        "\n## reference: 2024\n\nSee [b](b.md).\n"
        "\n## hypothesis: b\n\nBack to [a](a.md).\n"
        "\n## reference: no\n\nSea.\n"
    )
    assert "3 of 4 concepts" in result.err


def test_the_context_keeps_to_a_dimension(cli):
    files = {"e.md": concept(dimension="energy"), "o.md": concept(dimension="operations")}
    write_files("b", files | {"n.md": concept(), "index.md": index("e.md", "o.md", "n.md")})
    write_files(".", {"d.json": {"dimension": "energy", "code_prefixes": ["ENERGI-"]}})
    read = cli("context", "b", "--dimension-config", "d.json", "--format", "json").json
    assert read["reading_order"] == ["e.md", "n.md"]


@pytest.mark.parametrize("name", ["mandate.json", "bundle.txt"])
def test_a_file_in_a_context_set_means_the_set(cli, examples, name):
    folder = examples / "contexts/tunnel-2027"
    result = cli("context", folder / name)
    assert (result.code, result) == (0, cli("context", folder))
