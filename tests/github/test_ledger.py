"""The ledger branch, with real git."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from bundlegate.base.errors import ServiceFailure
from bundlegate.git.clone import Clone, Remote
from bundlegate.git.ledger_branch import BRANCH, LedgerBranch
from tests.github.fake_github import NAME, Fault, git
from tests.support import write_files


@pytest.fixture
def ledger(github, tmp_path):
    numbers = count()

    def opened(files, token="workflow-token"):
        remote = Remote(f"{github.url}/{NAME}.git", token, os.environ, lambda *_: None)
        ledger = LedgerBranch(Clone.empty(remote, tmp_path / str(next(numbers))))
        ledger.pull()
        write_files(ledger.inbox, files)
        return ledger

    return opened


def stored(ledger):
    return {path.name: path.read_text() for path in ledger({}).inbox.iterdir()}


def test_ten_writers_at_once_lose_nothing_even_on_a_new_branch(ledger):
    writers = [ledger({f"ø{n}.json": str(n)}) for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda writer: writer.push("Record"), writers))
    assert stored(ledger) == {f"ø{n}.json": str(n) for n in range(10)}


def test_the_first_record_of_a_name_stands(github, ledger):
    first, second = ledger({"a.json": "first"}), ledger({"a.json": "second"})
    first.push("Record")
    second.push("Record")
    assert stored(ledger) == {"a.json": "first"}
    assert git(github.origin, "rev-list", "--count", BRANCH) == "1"


def test_a_push_that_arrived_unanswered_is_not_repeated(github, ledger):
    github.faults.append(Fault("POST .*receive-pack", 502, after_effect=True))
    ledger({"a.json": "a"}).push("Record")
    assert git(github.origin, "rev-list", "--count", BRANCH) == "1"


def test_a_passing_outage_is_waited_out(github, ledger):
    ledger({"a.json": "a"}).push("Record")
    github.faults += [Fault("GET .*refs", 503), Fault("GET .*refs", 0), Fault("POST .*upload", 502)]
    assert (stored(ledger), github.faults) == ({"a.json": "a"}, [])


def test_a_record_that_someone_removed_does_not_come_back(ledger):
    ledger({"a.json": "a", "b.json": "b"}).push("Record")
    slow, tidy = ledger({"c.json": "c"}), ledger({})
    (tidy.inbox / "a.json").unlink()
    tidy.push("Remove")
    slow.push("Record")
    assert stored(ledger) == {"b.json": "b", "c.json": "c"}


def test_a_second_pull_fetches_only_what_is_new(ledger):
    ledger({f"{n}.json": str(n) for n in range(150)}).push("Record")
    reader = ledger({})
    ledger({"new.json": "new"}).push("Record")
    assert reader.pull()
    assert "in-pack: 153" in reader.clone.git("count-objects", "--verbose")


def test_a_refused_push_names_its_cause(github, ledger):
    with pytest.raises(ServiceFailure, match="needs `contents: write`"):
        ledger({"a.json": "a"}, "comment-token").push("Record")
    git(github.origin, "config", "receive.maxInputSize", "1")
    with pytest.raises(ServiceFailure, match=r"cannot be written.*exceeds maximum"):
        ledger({"a.json": "a"}).push("Record")


def test_the_token_is_written_nowhere(ledger):
    writer = ledger({"a.json": "a"})
    writer.push("Record")
    files = [path for path in writer.clone.folder.rglob("*") if path.is_file()]
    assert not any(
        b"-token" in path.read_bytes() or b"Basic" in path.read_bytes() for path in files
    )
