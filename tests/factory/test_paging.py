"""A part of a list never passes for the whole: the rest is fetched, or the answer is refused."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.factory.files import body_of
from tests.support import write_files

FIRST, SECOND = [{"pris": 10}, {"pris": 20}], [{"pris": 30}]
WHOLE = "| pris |\n| --- |\n| 10 |\n| 20 |\n| 30 |"


@pytest.fixture
def fetch(cli, monkeypatch):
    """Serves a body, or headers and a body, for each path. HOST stands for the server's origin."""
    answers, tokens = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.append(self.headers["Authorization"])
            answer = answers[self.path]
            headers, body = answer if isinstance(answer, tuple) else ({}, answer)
            self.send_response(200)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).replace("HOST", origin).encode())

        def log_message(self, *_):
            pass

    def run(first, second=None, **keys):
        answers.update({"/a": first, "/a?page=2": second})
        source = {"url": f"{origin}/a", "records": "rows", "credential_env": "TOKEN", **keys}
        write_files(
            ".", {"m.json": {"extractions": [{"id": "x", "okf_type": "x", "http": source}]}}
        )
        result = cli("ingest", "--manifest", "m.json", "--into", "b", "--allow-network")
        assert (result.code == 0) == Path("b/ingest-x.md").exists()
        assert set(tokens) == {"Bearer made-up"}
        return result

    monkeypatch.setenv("TOKEN", "made-up")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize(
    "says",
    [
        {"next": "HOST/a?page=2", "count": 3},
        {"nextLink": "/a?page=2"},
        {"@odata.nextLink": "a?page=2", "@odata.count": 3},
        {"links": {"next": "?page=2"}, "has_more": True},
        {"_links": {"next": {"href": "HOST/a?page=2"}}, "page": {"totalPages": 2}},
        {"links": [{"rel": "self", "href": "/a"}, {"rel": "next", "href": "/a?page=2"}]},
        {"metadata": {"antall": 3, "neste": {"start": "abc", "href": "HOST/a?page=2"}}},
    ],
)
def test_a_next_page_in_the_body_is_fetched(fetch, says):
    assert fetch({"rows": FIRST, **says}, {"rows": SECOND, "next": None}).code == 0
    assert body_of("b/ingest-x.md").strip() == WHOLE


def test_a_next_page_in_a_header_is_fetched(fetch):
    assert fetch(({"Link": '</a?page=2>; rel="next"'}, FIRST), SECOND, records=None).code == 0
    assert body_of("b/ingest-x.md").strip() == WHOLE


def test_an_empty_page_ends_the_list(fetch):
    more = {"next": "?page=2"}
    assert fetch({"rows": FIRST + SECOND, **more}, {"rows": [], **more}).code == 0
    assert body_of("b/ingest-x.md").strip() == WHOLE


@pytest.mark.parametrize(
    ("headers", "says", "message"),
    [
        ({}, {"has_more": True}, "'has_more' says that there is more"),
        ({}, {"pageInfo": {"hasNextPage": True}}, "'hasNextPage'"),
        ({}, {"nextPageToken": "abc"}, "'nextPageToken'"),
        ({}, {"next_page": 2}, "'next_page'"),
        ({}, {"next": True}, "'next'"),
        ({}, {"last": False}, "'last'"),
        ({}, {"meta": {"total": 250}}, "'total' is 250, but 2 came"),
        ({}, {"total": {"value": 250}}, "'total' is 250"),
        ({}, {"total_pages": 4}, "'total_pages' is 4"),
        ({"X-Total-Count": "9"}, {}, "is 9, but 2 came"),
        ({"Content-Range": "0-1/9"}, {}, "is 9, but 2 came"),
        ({}, {"next": "?page=2", "count": 9}, "'count' is 9, but 3 came"),
        ({}, {"next": "/a"}, "already sent"),
    ],
)
def test_a_part_that_cannot_be_completed_is_refused(fetch, headers, says, message):
    assert message in fetch((headers, {"rows": FIRST, **says}), {"rows": SECOND}).err


def test_a_next_page_on_another_origin_is_not_fetched(fetch):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other:
        answer = {"rows": FIRST, "next": f"http://127.0.0.1:{other.server_port}/a"}
        assert "another origin" in fetch(answer, timeout_seconds=5).err


def test_pages_are_followed_only_for_a_list_that_is_named(fetch):
    assert "Name the list in 'records'" in fetch({"rows": FIRST, "next": "/b"}, records=None).err


@pytest.mark.parametrize(
    "says",
    [{"total": 2, "has_more": False, "next": ""}, {"total": 30}, {"links": {"next": None}}],
)
def test_a_whole_list_passes(fetch, says):
    assert fetch({"rows": FIRST, **says}).code == 0


def test_a_part_that_is_asked_for_says_what_it_is(fetch):
    result = fetch({"rows": FIRST, "next": "?page=2", "count": 3}, ignore_paging=True)
    assert "only a part of a list" in result.out
    assert "This may be only a part of a list: 'count' is 3" in body_of("b/ingest-x.md")
