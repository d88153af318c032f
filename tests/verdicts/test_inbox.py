"""Nothing in the inbox is lost, skipped or taken for a bundle's file."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bundlegate.measures.inbox import Inbox
from tests.support import write_files
from tests.verdicts.conftest import inbox_files, stored

# Twenty processes, let go in the same instant, each run the command on a folder that none has made.
WRITERS = """
import os, sys
import bundlegate.cli.commands.verdict
from bundlegate.cli.main import main
hold, release = os.pipe()
for number in range(20):
    if not os.fork():
        os.close(release)
        os.read(hold, 1)
        os._exit(main(["verdict", sys.argv[1], "approve", "--by=x", f"--reason={number}"]))
os.close(release)
sys.exit(any([os.wait()[1] for _ in range(20)]))
"""
# The kernel kills the process once it has written 200 bytes of the verdict.
KILLED = """
import resource, signal, sys
import bundlegate.cli.commands.verdict
from bundlegate.cli.main import main
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
main(["verdict", sys.argv[1], "reject", "--by=x", "--reason=lost"])
"""
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


def python(script, outcome):
    command = sys.executable, "-c", script, outcome["verdict_id"]
    return subprocess.run(command, capture_output=True).returncode


def reasons():
    return [verdict.reason for verdict in Inbox(Path("ledger/inbox")).verdicts()]


@needs_posix
def test_twenty_writers_at_once_lose_nothing(led):
    assert python(WRITERS, led) == 0
    assert sorted(map(int, reasons())) == list(range(20))


@needs_posix
def test_a_kill_in_mid_write_leaves_the_inbox_whole(give, led):
    give(led, "approve", "before")
    assert python(KILLED, led) == -signal.SIGXFSZ
    assert [half.stat().st_size for half in Path("ledger/inbox").glob(".draft-*")] == [200]
    give(led, "approve", "after")
    assert reasons() == ["before", "after"]


DAMAGE = {
    "cut.json": lambda text: text[:100],
    "empty.json": lambda text: "",
    "notes.txt": lambda text: "Approved!",
    "folder/inside.json": lambda text: text,
    "percent.json": lambda text: text.replace("0.81", "81"),
    "comma.json": lambda text: text.replace("0.81", "0,81"),
    "quoted.json": lambda text: text.replace("0.81", '"0.81"'),
    "newer.json": lambda text: text.replace('"format": 2', '"format": 3'),
    "twice.json": lambda text: text.replace('"by"', '"realization_rate": 1, "by"'),
    "misspelt.json": lambda text: text.replace('"reason"', '"raeson"'),
    "utf16.json": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_bad_file_refuses_by_name(cli, give, led, name):
    give(led, "adjust", rate="0.81")
    write_files("ledger/inbox", {name: DAMAGE[name](inbox_files()[0].read_text())})
    for command in (("run", "A", "--proposals-from-mandate"), ("pending",)):
        result = cli(*command)
        assert (result.code, result.out) == (1, "")
        assert str(Path("ledger/inbox", name.partition("/")[0])) in result.err
    assert not Path("ledger/outbox/run-002-runconfig.json").exists()


def test_a_file_that_went_through_mail_and_notepad_counts_once(settle, give, led):
    give(led, "adjust", rate="0.81")
    (file,) = inbox_files()
    resaved = "\ufeff" + json.dumps(stored(file), indent=4).replace("\n", "\r\n")
    file.unlink()
    others = dict.fromkeys(("Thumbs.db", ".gitkeep"), "")
    write_files("ledger/inbox", {"svar (1).JSON": resaved, "svar.json.txt": resaved, **others})
    assert settle("a")["led"]["provenance"]["prior_verdicts"] == [led["verdict_id"]]


def test_a_ledger_inside_the_bundle_leaves_its_digest_alone(cli, give, led, monkeypatch):
    monkeypatch.chdir("bundles/a")
    for _ in range(2):
        run = cli("run", "--bundle-dir", ".", "--proposals-from-mandate", "--format", "json").json
        assert run["runconfig"]["artefact_digest"] == led["provenance"]["artefact_digest"]
        give(led, "approve")


@pytest.mark.parametrize("folder", ["bundles/a", "bundles/a/notes"])
def test_records_are_never_mixed_with_a_bundles_own_files(cli, led, folder):
    write_files("bundles/a", {"notes/plan.txt": "x"})
    result = cli("run", "A", "--proposals-from-mandate", "--outbox-dir", folder)
    assert (result.code, "would count as files of the bundle a" in result.err) == (1, True)


@pytest.mark.parametrize("name", ["0.json", "z.json"])
def test_of_two_verdicts_from_one_moment_the_warier_stands(settle, give, led, name):
    give(led, "adjust", rate="0,9")
    (given,) = inbox_files()
    given.with_name(name).write_text(json.dumps(stored(given) | {"realization_rate": 0.5}))
    assert settle("a")["led"]["expected_saving"]["expected_saving_nok"] == 15_000
