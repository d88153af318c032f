"""What was built from a bundle that is gone does not stay in the output folder."""

import shutil
from pathlib import Path

import pytest

from tests.support import concept, index, write_files


@pytest.fixture(autouse=True)
def two_bundles(cli):
    for name in "ab":
        write_files(f"bundles/{name}", {"index.md": index("a.md"), "a.md": concept()})


def zips():
    return sorted(path.stem for path in Path("build/artefacts").rglob("*.zip"))


@pytest.mark.parametrize("command", [["build"], ["gate"], ["build", "bundles"]])
def test_a_deleted_bundle_loses_its_artefact_and_the_last_one_its_site(cli, command):
    cli(*command)
    write_files("build", {"artefacts/mine.zip": "not ours", "site/CNAME": "example.org"})
    shutil.rmtree("bundles/a")
    assert cli(*command).code == 0
    assert zips() == ["b", "mine"]

    shutil.rmtree("bundles/b")
    assert cli(*command).code == 1
    assert zips() == ["mine"]
    shown = [path.name for path in Path("build/site").rglob("[!.]*") if path.is_file()]
    assert shown == ["CNAME"]


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"bundles/a/index.md": "---\nbundle_id: c\n---\n" + index("a.md")}, ["b", "c"]),
        ({"bundlegate.toml": "lint.exclude = ['bundles/a']"}, ["b"]),
        ({"bundlegate.toml": "lint.exclude = ['bundles']"}, []),
    ],
    ids=["new id", "excluded", "all excluded"],
)
def test_a_bundle_that_is_renamed_or_excluded_loses_its_artefact(cli, change, left):
    cli("build", "--no-site")
    write_files(".", change)
    cli("build", "--no-site")
    assert zips() == left


def test_building_one_bundle_or_a_misspelt_one_leaves_the_others(cli):
    cli("build", "bundles/a")
    cli("build", "bundles/b")
    assert cli("build", "bundles/typo").code == 1
    assert zips() == ["a", "b"]
    assert Path("build/site/index.html").exists()
