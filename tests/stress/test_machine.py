"""The installed command on a machine that lets it down."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from bundlegate.base.writing import sole_writer
from tests.support import concept, index, write_files

resource = pytest.importorskip("resource", reason="optional: these limits are POSIX's")

COMMAND = Path(sys.executable).with_name("bundlegate")


def start(*arguments, limit=None, **environment):
    return subprocess.Popen(
        [COMMAND, *arguments],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
    )


def finish(process):
    output, _ = process.communicate(timeout=120)
    assert b"Traceback" not in output, output
    return process.returncode, output.decode(errors="replace")


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def clean(cli):
    """Writes the bundle `b`, and returns what an undisturbed build of it holds."""
    pages = {f"c{n}.md": concept(f"Blåbær {n}\n" * 20) for n in range(320)}
    write_files("b", {"index.md": index(*pages), **pages})
    assert cli("build", "b", "--out", "clean").code == 0
    return contents("clean")


def test_a_full_disk_names_the_file_and_keeps_the_last_build(cli, clean):
    write_files("b", {"c1.md": concept("Changed.\n")})
    full = resource.RLIMIT_FSIZE, 50_000
    code, output = finish(start("build", "b", "--out", "clean", limit=full))
    assert (code, output) == (1, "clean/artefacts/b.zip: File too large\n")
    assert cli("verify", "clean/artefacts/b.zip").code == 0


def test_a_killed_build_is_made_whole_by_the_next(cli, clean):
    process = start("build", "b")
    while process.poll() is None and not any(Path("build/site").rglob("*.html")):
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    finish(process)
    with suppress(KeyboardInterrupt), sole_writer(Path("build/site")):  # in case it got to the end
        write_files("build/site", {"b/.draft-0123456789abcdef": "half a page"})
        raise KeyboardInterrupt
    assert cli("build", "b").code == 0
    assert contents("build") == clean


def test_two_builds_at_once_leave_the_site_and_artefact_of_one(cli, clean):
    pages = {f"other/d{n}.md": concept() for n in range(320)}
    write_files("elsewhere/b", {"index.md": index(*pages), **pages})
    cli("build", "elsewhere/b", "--out", "other")
    builds = [start("build", "b"), start("build", "elsewhere/b")]
    assert [finish(build)[0] for build in builds] == [0, 0]
    assert contents("build") in (contents("clean"), contents("other"))


@pytest.mark.parametrize("command", ["build", "gate"])
def test_no_other_build_can_freeze_until_the_site_is_written(cli, monkeypatch, command):
    import fcntl

    def try_to_take_a_turn(*_):
        folder = os.open("build/artefacts", os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.close(folder)

    monkeypatch.setattr("bundlegate.site.build.build_site", try_to_take_a_turn)
    assert "Site:" in cli(command, write_files("b", {"index.md": index()})).out


def test_gates_at_once_all_pass(examples):
    gates = [start("gate", "--no-site") for _ in range(3)]
    assert [finish(gate)[0] for gate in gates] == [0, 0, 0]


def test_a_slow_gate_writes_the_same_comment(cli, examples, monkeypatch):
    cli("gate", "--no-site", "--out", "quick")
    seconds = count(int(time.time()))
    monkeypatch.setattr("bundlegate.api.Workspace.now", lambda _: next(seconds))
    cli("gate", "--no-site", "--out", "slow")
    assert Path("slow/comment.md").read_bytes() == Path("quick/comment.md").read_bytes()


def test_a_cache_that_cannot_be_written_is_done_without(cli):
    write_files(".", {"b/index.md": index(), "taken": ""})
    assert finish(start("lint", "b", BUNDLEGATE_CACHE_DIR="taken/cache"))[0] == 0


def test_the_locale_does_not_change_the_artefact(cli):
    write_files("blå", {"index.md": index("søk.md"), "søk.md": concept()})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert finish(start("build", "blå", "--no-site", "--out", "c", **ascii_only))[0] == 0
    cli("build", "blå", "--no-site")
    assert contents("c") == contents("build")


@pytest.mark.skipif(sys.platform != "linux", reason="optional: only Linux allows such a name")
def test_a_bundle_whose_name_is_not_utf8_is_refused(cli):
    write_files(os.fsdecode(b"bundles/bl\xe5"), {"index.md": index()})
    code, output = finish(start("gate"))
    assert code == 1
    assert "is not UTF-8; rename it" in output


def test_closed_streams_leave_the_exit_code(cli):
    write_files("b", {"index.md": index()})
    assert subprocess.call(["sh", "-c", '"$0" lint b >&- 2>&-', COMMAND]) == 0


def test_a_console_that_is_not_utf8(cli):
    write_files("b", {"index.md": index("blå→.md")})
    code, output = finish(start("gate", "b", "--no-site", PYTHONIOENCODING="ascii"))
    assert code == 0
    assert r"'bl\xe5\u2192.md' does not exist" in output
