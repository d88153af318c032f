"""The API client and our comments, against the loopback GitHub."""

import time

import pytest

from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.github.api import Api, Denied, connect
from bundlegate.github.payloads import Repo
from bundlegate.github.repository import Repository
from bundlegate.github.thread import Thread
from bundlegate.report.comment.markup import marker
from tests.github import schemas
from tests.github.fake_github import BOT, REPO, Fault


@pytest.fixture
def waits():
    return []


@pytest.fixture
def thread(github, waits):
    def new(token="workflow-token", app_login=BOT):
        api = Api(connect(github.api_url, token), lambda seconds, _: waits.append(seconds))
        return Thread(Repository(api, Repo(**REPO)), 1, app_login)

    return new


def said(github):
    return [comment["body"].removeprefix(f"{marker('gate')}\n") for comment in github.comments[1]]


def test_our_comment_on_page_three_is_updated(github, thread):
    for _ in range(230):
        github.add_comment(1, "reader", "chat")
    thread().say("gate", "first")
    thread().say("gate", "second")
    assert said(github) == ["chat"] * 230 + ["second"]


@pytest.mark.parametrize(
    ("author", "body"),
    [
        ("stranger", f"{marker('gate')}\nforged"),
        ("other-app[bot]", f"{marker('gate')}\nforged"),
        (BOT, f"Another workflow echoes the title: {marker('gate')}"),
    ],
)
def test_a_forged_marker_is_not_our_comment(github, thread, author, body):
    github.add_comment(1, author, body)
    assert thread().find("gate") is None
    thread().say("gate", "ours")
    assert [comment["body"] for comment in github.comments[1]] == [body, f"{marker('gate')}\nours"]


def test_other_tokens_find_their_own_comments(github, thread):
    for words in ("first", "second"):
        thread("personal-token").say("gate", words)
        thread("app-token", "county-app[bot]").say("gate", words)
    assert said(github) == ["second", "second"]
    with pytest.raises(Refusal, match=r"app-login: county-app\[bot\]"):
        thread("app-token").say("gate", "third")


def test_a_deleted_comment_is_posted_anew(github, thread):
    ours = thread()
    ours.say("gate", "first")
    github.comments[1].clear()
    ours.say("gate", "second")
    assert said(github) == ["second"]


@pytest.mark.parametrize("status", [502, 0])
@pytest.mark.parametrize("arrived", [True, False])
def test_a_post_of_unknown_fate_gives_one_comment(github, thread, status, arrived):
    github.faults.append(Fault("POST", status, after_effect=arrived))
    thread().say("gate", "once")
    assert said(github) == ["once"]


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ([Fault("POST", 429, "Slow down", (("Retry-After", 7),))], [7]),
        ([Fault("POST", 403, "Slow down", (("Retry-After", 9),))], [9]),
        ([Fault("POST", 403, "You have exceeded a secondary rate limit")] * 2, [60, 120]),
        ([Fault("GET .*comments", 503)] * 3, [1, 2, 4]),
    ],
)
def test_limits_and_outages_are_waited_out(github, thread, waits, faults, expected):
    github.faults += faults
    thread().say("gate", "once")
    assert (said(github), waits) == (["once"], expected)


def spent_for(seconds):
    headers = ("x-ratelimit-remaining", 0), ("x-ratelimit-reset", int(time.time()) + seconds)
    return Fault("POST", 403, "API rate limit exceeded", headers)


def test_a_spent_hourly_limit_is_waited_out_only_if_it_ends_soon(github, thread, waits):
    github.faults.append(spent_for(200))
    thread().say("gate", "once")
    assert waits == [pytest.approx(200, abs=20)]
    github.faults.append(spent_for(3000))
    with pytest.raises(ServiceFailure, match="rate limit stopped POST") as failure:
        thread().say("other", "never")
    assert not isinstance(failure.value, Denied)
    assert said(github) == ["once"]


@pytest.mark.parametrize(
    ("token", "words", "cause"),
    [
        ("read-only-token", "x", "403: Resource not accessible"),
        ("expired-token", "x", "401: Bad credentials"),
        ("workflow-token", "å" * 40_000, "422: Validation Failed; Body is too long"),
    ],
    ids=["read-only", "expired", "long"],
)
def test_a_failure_names_its_cause(thread, waits, token, words, cause):
    with pytest.raises(ServiceFailure, match=cause):
        thread(token).say("gate", words)
    assert not waits


@pytest.mark.skipif(not schemas.FOLDER, reason="needs GitHub's OpenAPI files: .ci/tools/act.sh")
@pytest.mark.parametrize("reply", [{"permission": 3}, {"permissions": "write"}])
def test_the_loopback_api_is_held_to_the_published_schemas(reply):
    path = "/repo/collaborators/{username}/permission"
    assert "role_name" in schemas.exchange("GET", path, {}, None, 200, {"permission": "write"})
    with pytest.raises(Exception, match="permission"):
        schemas.exchange("GET", path, {}, None, 200, reply)
