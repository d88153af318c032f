"""Commands that write among people's own files, when they are killed or are not alone."""

import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from bundlegate.compiler import edits
from tests.factory.files import snapshot
from tests.support import concept, index, write_files

INIT = ("init", "b", "--project-id", "P", "--prices", "p.csv")
ANSWERS = ("--measure", "LED", "--codes", "A", "--saving", "5", "--approach", "Dim: quiet")
INGEST = ("ingest", "docs", "--into", "b")


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def material(cli, monkeypatch):
    monkeypatch.setattr("bundlegate.api.Workspace.timestamp", lambda _: "2026-01-01")
    documents = {"docs/a.txt": "One.", "docs/long.txt": "word " * 9000}
    write_files(".", {"p.csv": "Kode;Mengde;Enhetspris\nA;2;50", **documents})


def without_log(folder):
    """Each try adds its own entry."""
    return {path: it for path, it in snapshot(folder).items() if not path.endswith("log.md")}


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        ((), (*INIT, "--docs", "docs")),
        (INIT, (*INIT, *ANSWERS)),
        (INIT, INGEST),
        (INIT, ("lint", "b", "--fix")),
    ],
)
def test_a_second_try_finishes_what_a_kill_left(cli, monkeypatch, earlier, command):
    def start_over():
        shutil.rmtree("b", ignore_errors=True)
        if earlier:
            cli(*earlier)
            write_files("b", {"own/a.md": concept(), "own/deep/b.md": concept()})

    start_over()
    cli(*command)
    whole = without_log("b")
    for survived in count():
        start_over()
        left = iter(range(survived))

        def replace(*names, left=left, replace=os.replace):
            if next(left, None) is None:
                patch.setattr("os.unlink", lambda _: None)  # the dead clean nothing up
                raise Killed
            replace(*names)

        with monkeypatch.context() as patch:
            patch.setattr("os.replace", replace)
            try:
                cli(*command)
                break
            except Killed:
                pass
        cli(*command)
        assert without_log("b") == whole
    assert survived > 2


def test_a_file_that_someone_changes_meanwhile_is_kept(cli, monkeypatch):
    write_files("b", {"index.md": index()})

    def wait_for_a_turn(root, locked=edits.locked):
        write_files("b", {"index.md": "# Mine\n"})
        return locked(root)

    monkeypatch.setattr(edits, "locked", wait_for_a_turn)
    assert "index.md was changed by someone else" in cli(*INGEST).err
    assert snapshot("b") == {"b/index.md": b"# Mine\n"}
    assert cli(*INGEST).code == 0


def test_an_edited_file_keeps_its_permissions(cli):
    write_files("b", {"index.md": index()})
    Path("b/index.md").chmod(0o660)
    mode = Path("b/index.md").stat().st_mode
    cli(*INGEST)
    assert Path("b/index.md").stat().st_mode == mode


def test_an_index_that_would_swallow_the_links_is_refused(cli):
    write_files("b", {"index.md": "```\nnever closed"})
    assert "ends inside a code block" in cli(*INGEST).err


def test_new_sources_join_the_list_of_the_earlier(cli):
    write_files("b", {"index.md": "## Sources\n\n* [x](x.md)\n  wrapped\n\n## Other\n"})
    cli("ingest", "docs/a.txt", "--into", "b")
    expected = "## Sources\n\n* [x](x.md)\n  wrapped\n\n- [a.txt](sources/a-txt.md)\n\n## Other\n"
    assert Path("b/index.md").read_text() == expected
