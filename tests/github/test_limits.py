"""Comments, verdicts and matrices at their limits. The loopback API refuses a long comment."""

import re

import pytest

from bundlegate.base.limits import SHARDS, VERDICT_CHARACTERS
from tests.github.hosted import OFFICE
from tests.models.server import error
from tests.support import project

LABEL = "å_" * 300


def test_a_run_with_hundreds_of_approaches_is_announced_and_answered(repo, ci, model):
    approaches = [{"id": f"a{n}", "label": LABEL} for n in range(300)]
    repo.propose({f"{OFFICE}/mandate.json": {"objective": "Save", "approaches": approaches}})
    announced = []
    model.answer = lambda _: announced.extend(repo.said()) or error(401, LABEL)
    assert ci(repo.comment("writer", f"/bundlegate run {repo.head}")).code == 3
    assert "Contacts" in announced[0]
    assert "and 280 more" in announced[0]
    assert "| a0 | **NOT EVALUATED**" in repo.said()[0]
    assert re.search(r"These are \d+ of 301 approaches", repo.said()[0])


def test_the_largest_matrix_is_planned_and_its_loss_is_shown(repo, ci):
    files = project() | {"mandate.json": {"objective": "Save"}}
    repo.propose({f"bundles/b{n}/{name}": files[name] for n in range(SHARDS + 1) for name in files})
    event = repo.comment("writer", f"/bundlegate run {repo.head}")
    assert ci(event, "--stage=plan", f"--shards={SHARDS + 1}").code == 2
    assert (
        ci(event, "--stage=plan", f"--shards={SHARDS}").outputs["matrix"].count("shard") == SHARDS
    )
    assert "blocks are left out" in repo.said()[0]
    assert ci(event, "--stage=merge").code == 3
    assert f"{SHARDS + 1} of {SHARDS + 1} did not finish" in repo.said()[0]


@pytest.fixture
def verdict_id(repo, ci):
    ci(repo.propose())
    return re.search(r"/verdict (\w+)", repo.said("gate")[0])[1]


def test_the_longest_reason_is_kept_whole_and_a_longer_one_is_refused(repo, ci, verdict_id):
    reason = "å" * VERDICT_CHARACTERS
    assert ci(repo.comment("writer", f"/verdict {verdict_id} reject {reason}!")).code == 1
    assert str(VERDICT_CHARACTERS) in repo.said("reply")[0]
    assert ci(repo.comment("writer", f"/verdict {verdict_id} reject {reason}")).code == 0
    assert [each["reason"] for each in repo.recorded("inbox").values()] == [reason]
    assert "more characters" in repo.said("gate")[0]


def test_a_comment_full_of_commands_gets_one_reply_that_counts_them(repo, ci, verdict_id):
    lines = ["/verdikt"] * 2000 + [f"/verdict {verdict_id} approve", "/verdict 0000 approve"]
    assert ci(repo.comment("writer", "\n".join(lines))).code == 1
    [reply] = repo.said("reply")
    for words in ("**Recorded:**", "0000 was not recorded", "1990 more lines", "In answer to"):
        assert words in reply
