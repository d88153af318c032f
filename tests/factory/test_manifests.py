import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pg8000.native
import pytest

from bundlegate.authoring.ingest.sql import query_sqlite
from bundlegate.base.errors import Refusal
from tests.factory import postgresql
from tests.factory.files import body_of, snapshot
from tests.models.ollama import free_port
from tests.support import concept, index, write_files

NETWORK = "--allow-network"
TOKEN = "made-up-token"
MCP_PROGRAM = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]
READINGS = {"tool": "readings", "arguments": {"year": 2026, "factor": 1.5}}
CSV = {"id": "first", "okf_type": "reference", "csv": {"path": "data"}}


@pytest.fixture
def extract(cli):
    """Ingests a CSV folder and then the extraction `x`. A failure must change nothing."""
    write_files("b", {"index.md": index("own.md"), "own.md": concept()})
    write_files(
        ".", {"m/data/a.csv": "a;b\n1,5;æ\n", "m/data/b.csv": "c,d\n3,4\n", "out.csv": "a,b"}
    )
    with closing(sqlite3.connect("m/drift.db")) as database:
        database.executescript(
            "CREATE TABLE lamps (name, watt); INSERT INTO lamps VALUES ('a|b', 1e-7), ('c', NULL);"
        )

    def run(*options, **keys):
        extractions = [CSV, {"id": "x", "okf_type": "measurement", **keys}]
        write_files("m", {"manifest.json": {"extractions": extractions}})
        before = snapshot("b")
        result = cli("ingest", "--manifest", "m/manifest.json", "--into", "b", *options)
        assert result.code == 0 or "left alone" in result.out or snapshot("b") == before
        return result

    return run


@pytest.fixture
def endpoint():
    answers = {
        "/json": (200, "application/json", '{"data": {"rows": [{"a": 12.10}, {"b": "x"}]}}'),
        "/csv": (200, "text/csv", "a;b\n1;2\n"),
        "/echo": (200, "text/plain", f"Hello {TOKEN}"),
        "/moved": (302, "text/plain", ""),
    }
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            status, media_type, body = answers.get(self.path, (500, "text/plain", "Down"))
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.send_header("Location", "/csv")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_csv_and_sqlite_become_linked_concepts_once(cli, extract):
    source = {"path": "drift.db", "query": "SELECT * FROM lamps WHERE name <> 'delete';"}
    assert extract(sql=source).code == 0
    assert "| 1,5 | æ |\n\n# b.csv" in body_of("b/ingest-first.md")
    assert "| a\\|b | 0.0000001 |\n| c |  |" in body_of("b/ingest-x.md")
    assert 'type: "measurement"' in Path("b/ingest-x.md").read_text()
    assert cli("lint", "b", "--strict").code == 0
    before = snapshot("b")
    assert "2 unchanged" in extract(sql=source).out
    assert snapshot("b") == before


def test_a_hand_written_file_keeps_its_name(extract):
    write_files("b", {"ingest-x.md": concept("Mine.")})
    assert "hand-written" in extract(csv={"path": "data/a.csv"}).out
    assert body_of("b/ingest-x.md") == "Mine."


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"okf_type": " Verdict ", "csv": {"path": "data"}}, "cannot write a verdict"),
        ({"id": "../x", "csv": {"path": "data"}}, "not safe in a file name"),
        ({"id": "FIRST", "csv": {"path": "data"}}, "is repeated"),
        ({"allow_network": True, "csv": {"path": "data"}}, "unknown key"),
        ({"csv": {"path": "../out.csv"}}, "outside the manifest's folder"),
        ({"csv": {"path": "link.csv"}}, "outside the manifest's folder"),
        ({"sql": {"url": "sqlite:///../x.db", "query": "SELECT 1"}}, "outside the manifest's"),
        ({"sql": {"path": "drift.db", "query": "DELETE FROM lamps"}}, "must only read"),
        ({"sql": {"path": "drift.db", "query": "SELECT 1; DROP TABLE lamps"}}, "one statement"),
        (
            {"sql": {"path": "drift.db", "query": "WITH a AS (SELECT 1) DELETE FROM lamps"}},
            "DELETE",
        ),
        ({"sql": {"path": "drift.db", "query": "ATTACH 'new.db' AS new"}}, "must only read"),
        ({"sql": {"path": "drift.db", "query": "SELECT * FROM absent"}}, "no such table"),
        ({"mcp": {"command": MCP_PROGRAM, **READINGS}}, NETWORK),
    ],
)
def test_what_a_manifest_may_not_ask_for(extract, keys, message):
    Path("m/link.csv").symlink_to("../out.csv")
    result = extract(**keys)
    assert (result.code, message in result.err) == (1, True), result.err


def test_sqlite_itself_refuses_a_write_and_an_endless_query(extract):
    database = Path("m/drift.db").resolve()
    with pytest.raises(Refusal, match="not authorized"):
        query_sqlite(database, "DELETE FROM lamps", 5)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    with pytest.raises(Refusal, match="no answer in"):
        query_sqlite(database, endless, 0.05)


def test_http_needs_the_flag_and_keeps_its_credential_out(extract, endpoint, monkeypatch):
    url, seen = endpoint
    source = {"url": f"{url}/json", "records": "data.rows", "credential_env": "METER_TOKEN"}
    assert NETWORK in extract(http=source).err
    assert "METER_TOKEN, which is not set" in extract(NETWORK, http=source).err
    assert seen == []
    monkeypatch.setenv("METER_TOKEN", TOKEN)
    assert extract(NETWORK, http=source).code == 0
    assert seen == [("/json", f"Bearer {TOKEN}")]
    assert "| 12.10 |  |\n|  | x |" in body_of("b/ingest-x.md")
    echo = {"url": f"{url}/echo", "credential_env": "METER_TOKEN"}
    assert "repeats the credential" in extract(NETWORK, http=echo).err
    assert TOKEN not in str(snapshot("b"))


def test_an_http_failure_is_the_services(extract, endpoint):
    url, seen = endpoint
    assert extract(NETWORK, http={"url": f"{url}/down"}).code == 3
    assert "redirect is not followed" in extract(NETWORK, http={"url": f"{url}/moved"}).err
    assert [path for path, _ in seen] == ["/down", "/moved"]
    assert extract(NETWORK, http={"url": f"{url}/csv"}).code == 0
    assert "| 1 | 2 |" in body_of("b/ingest-x.md")


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_an_answer_that_trickles_does_not_outlast_the_timeout(extract, start):
    def trickle():
        with server.accept()[0] as connection, suppress(OSError):
            connection.sendall(start)
            for _ in range(200):
                connection.sendall(b"a")
                time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as server:
        Thread(target=trickle, daemon=True).start()
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        result = extract(NETWORK, http={"url": url, "timeout_seconds": 0.5})
    assert (result.code, "did not finish its answer in 0.5 s" in result.err) == (3, True)


def test_postgresql_is_read_and_cannot_be_written(extract, monkeypatch):
    with postgresql.running() as port:
        admin = pg8000.native.Connection(
            "reader", "127.0.0.1", "postgres", port, postgresql.PASSWORD
        )
        admin.run("CREATE TABLE lamps AS SELECT 'Sør' AS name, 12.10 AS watt")
        admin.run("CREATE FUNCTION wipe() RETURNS void AS 'DELETE FROM lamps' LANGUAGE sql")
        url = f"postgresql://reader@127.0.0.1:{port}/postgres"
        query = "SELECT name, watt::numeric FROM lamps WHERE name LIKE 'S%'"
        source = {"url": url, "credential_env": "DRIFT_PASSWORD", "query": query}
        assert NETWORK in extract(sql=source).err
        monkeypatch.setenv("DRIFT_PASSWORD", "wrong-one")
        assert extract(NETWORK, sql=source).code == 3
        monkeypatch.setenv("DRIFT_PASSWORD", postgresql.PASSWORD)
        assert extract(NETWORK, sql=source).code == 0
        assert "| Sør | 12.10 |" in body_of("b/ingest-x.md")
        assert "read-only" in extract(NETWORK, sql=source | {"query": "SELECT wipe()"}).err
        slow = {"query": "SELECT pg_sleep(30)", "timeout_seconds": 0.2}
        assert "timeout" in extract(NETWORK, sql=source | slow).err
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n"
        assert (
            "timeout"
            in extract(NETWORK, sql=source | {"query": endless, "timeout_seconds": 0.05}).err
        )
        monkeypatch.setattr("bundlegate.base.limits.TABLE_ROWS", 100)
        assert "past the limit" in extract(NETWORK, sql=source | {"query": endless}).err
        assert admin.run("SELECT count(*) FROM lamps") == [[1]]
        admin.close()
        with_password = url.replace("@", f":{postgresql.PASSWORD}@")
        assert "holds a password" in extract(NETWORK, sql=source | {"url": with_password}).err
        monkeypatch.setenv("DRIFT_URL", with_password)
        assert "2 unchanged" in extract(NETWORK, sql={"url_env": "DRIFT_URL", "query": query}).out
    assert postgresql.PASSWORD not in str(snapshot("b"))


def test_an_mcp_program_needs_its_own_flag(extract):
    source = {"command": MCP_PROGRAM, **READINGS}
    assert "--allow-commands" in extract(NETWORK, mcp=source).err
    result = extract(NETWORK, "--allow-commands", mcp=source)
    assert result.code == 0, result.err
    assert "| M299\\|2026 | 448.5 |" in body_of("b/ingest-x.md")


def test_an_mcp_server_over_http(extract):
    port = free_port()
    with subprocess.Popen([*MCP_PROGRAM, str(port)], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            server = {"url": f"http://127.0.0.1:{port}/mcp"}
            assert NETWORK in extract(mcp=server | READINGS).err
            assert extract(NETWORK, mcp=server | {"tool": "broken"}).code == 3
            assert "it has readings" in extract(NETWORK, mcp=server | {"tool": "absent"}).err
            assert extract(NETWORK, mcp=server | READINGS).code == 0
            assert "| M1\\|2026 | 1.5 |" in body_of("b/ingest-x.md")
        finally:
            process.kill()
