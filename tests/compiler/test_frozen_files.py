import os
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.compiler.changing import MANDATE
from tests.support import concept, project, write_files

STRAYS = ["fasit.json.orig", "mandate.json.bak", "secrets.env", "~$priser.xlsx"]
# Written by 0.2.0 from `project()` with a `secrets.env` beside it.
OLD_ARTEFACT = Path(__file__).with_name("with-unlinked-file-0.2.0.zip")


def packed(name="build/artefacts/b.zip"):
    with ZipFile(name) as archive:
        return {member.removeprefix("bundle/") for member in archive.namelist()} - {"manifest.json"}


@pytest.mark.parametrize("command", ["gate", "build"])
def test_only_linked_files_are_packed_and_the_others_are_reported(cli, command):
    page = concept('[a](a.pdf) ![b](f/b.png) <img src="c d.png"> [folder](f/)', type="project")
    frozen = project() | {"project.md": page, "a.pdf": "", "f/b.png": "", "c d.png": ""}
    write_files(
        "b", frozen | dict.fromkeys([*STRAYS, "f/key.pem"], "x") | {"mandate.json": MANDATE}
    )
    assert "Left out of b: 5 files" in cli(command, "b", "--no-site").out
    assert packed() == set(frozen)
    (bundle,) = cli(command, "b", "--no-site", "--format", "json").json["bundles"]
    assert bundle["left_out"] == ["f/key.pem", *STRAYS]


def test_a_mandate_is_not_packed_under_a_symlinks_name(cli):
    write_files("b", project() | {"project.md": concept("[x](x.txt)"), "mandate.json": MANDATE})
    Path("b/x.txt").symlink_to("mandate.json")
    cli("build", "b", "--no-site")
    assert packed() == set(project())


def test_an_older_artefact_with_an_unlinked_file_still_verifies_and_runs(cli):
    assert "secrets.env" in packed(OLD_ARTEFACT)
    write_files(".", {"mandate.json": MANDATE})
    assert cli("verify", OLD_ARTEFACT).code == 0
    run = cli(
        "run", "--bundle-dir", OLD_ARTEFACT, "--mandate", "mandate.json", "--proposals-from-mandate"
    )
    assert (run.code, "VALIDATED" in run.out) == (0, True)
    diff = cli("diff", OLD_ARTEFACT, write_files("b", project() | {"secrets.env": "KEY=example"}))
    assert "secrets.env left the artefact" in diff.out


@pytest.mark.parametrize(
    ("links", "sizes", "code"),
    [("[a](0.mp4)", [2200], 1), ("[a](0.mp4) [b](1.mp4)", [1100, 1100], 1), ("", [2200], 0)],
)
def test_lint_and_the_gate_agree_on_large_attachments(cli, links, sizes, code):
    write_files("b", project() | {"project.md": concept(links)})
    for number, megabytes in enumerate(sizes):
        with open(f"b/{number}.mp4", "wb") as file:
            file.truncate(megabytes << 20)
    linted = cli("lint", "b")
    assert linted.code == cli("gate", "b", "--no-site").code == code
    assert ("past the limit of 2 GB" in linted.out) == bool(code)


def test_lint_reports_an_attachment_that_cannot_be_read(cli):
    write_files("b", project() | {"project.md": concept("[a](a.pdf)"), "a.pdf": "x"})
    os.chmod("b/a.pdf", 0)
    if os.access("b/a.pdf", os.R_OK):
        pytest.skip("optional: this user can read every file")
    assert "b/a.pdf:1:1: error" in cli("lint", "b").out
