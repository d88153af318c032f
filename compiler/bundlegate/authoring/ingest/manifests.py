"""Ingests a manifest's extractions. Every one is checked before any is fetched."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest import sql
from bundlegate.authoring.ingest.answers import from_answer, from_records, get, public_url
from bundlegate.authoring.ingest.converted import Converted, from_tables
from bundlegate.authoring.ingest.documents import Progress
from bundlegate.authoring.ingest.placing import IngestSource, finish, place
from bundlegate.authoring.source_file import decode, read_source
from bundlegate.authoring.tables import delimited
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Failure, Refusal
from bundlegate.base.extras import need_extra
from bundlegate.base.phrases import join_names
from bundlegate.compiler import markup
from bundlegate.formats.extractions import CsvSource, Extraction, HttpSource, McpSource, SqlSource
from bundlegate.formats.ingestion import Outcome
from bundlegate.formats.mcp_config import McpServer

_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///(.*)")


class Access(NamedTuple):
    """What the command line grants. A manifest has no say in it."""

    folder: Path
    allows_network: bool
    allows_commands: bool
    secret: Callable[[str], str]  # the value of an environment variable
    call_tool: Callable[[McpServer, Mapping[str, Any], str | None], str]

    def file(self, written: str) -> Path:
        path = (self.folder / written.replace("\\", "/")).resolve()
        if not path.is_relative_to(self.folder.resolve()):
            raise Refusal(f"the path '{written}' leads outside the manifest's folder")
        if not path.exists():
            raise Refusal(f"'{written}' does not exist in the manifest's folder")
        return path

    def need_network(self, contact: str) -> None:
        if not self.allows_network:
            raise Refusal(f"it contacts {contact}, which takes --allow-network")

    def credential(self, variable: str | None) -> str | None:
        return self.secret(variable) if variable else None


class Fetch(NamedTuple):
    extraction: Extraction
    origin: Mapping[str, str]  # the frontmatter that says where it came from
    run: Callable[[], tuple[bytes, Converted]]
    contact: str = ""
    secrets: Sequence[str | None] = ()


def prepare(extractions: Sequence[Extraction], access: Access) -> list[Fetch]:
    fetches = []
    for it in extractions:
        with _blaming(it, ()):
            if it.csv:
                fetches.append(_csv(it, it.csv, access))
            elif it.sql:
                fetches.append(_sql(it, it.sql, access))
            elif it.http:
                fetches.append(_http(it, it.http, access))
            elif it.mcp:
                fetches.append(_mcp(it, it.mcp, access))
    return fetches


def ingest_fetches(
    draft: Draft, fetches: Sequence[Fetch], now: str, progress: Progress
) -> list[Outcome]:
    outcomes = []
    for it, origin, run, _, secrets in fetches:
        with progress(f"Fetching {it.id}"), _blaming(it, secrets):
            content, converted = run()
        if not converted.markdown:
            outcomes.append(Outcome(it.id, "skipped", (), ["it holds no text"]))
            continue
        fields = {"description": it.description, "dimension": it.dimension, **origin}
        digest, path = sha256(content).hexdigest(), f"ingest-{it.id}.md"
        source = IngestSource(
            it.id, path, it.okf_type, it.title or it.id, fields, digest, converted
        )
        outcomes.append(place(draft, source, now))
    finish(draft, outcomes, now)
    return outcomes


def _csv(it: Extraction, source: CsvSource, access: Access) -> Fetch:
    top = access.file(source.path)
    names = sorted(p.name for p in top.iterdir() if p.name[0] != ".") if top.is_dir() else [""]
    found = {name: access.file(f"{source.path}/{name}") for name in names}
    files = {n: path for n, path in found.items() if path.suffix.lower() in delimited.SUFFIXES}
    if not files:
        raise Refusal(f"'{source.path}' is no CSV file, nor a folder that holds one")

    def table_in(name: str, content: bytes) -> Table:
        shown = name or source.path
        return delimited.read_delimited(shown, decode(shown, content))._replace(sheet=name)

    def run() -> tuple[bytes, Converted]:
        contents = {name: read_source(path) for name, path in files.items()}
        tables = [table_in(name, content) for name, content in contents.items()]
        rest = sorted(found.keys() - files)
        others = [f"not CSV, so left out: {join_names(rest)}"] if rest else []
        return b"".join(contents.values()), from_tables(tables)._replace(notes=others)

    return Fetch(it, {"source_file": source.path}, run)


def _sql(it: Extraction, source: SqlSource, access: Access) -> Fetch:
    statement, seconds = sql.one_reading_statement(source.query), float(source.timeout_seconds)
    if source.url_env:
        access.need_network(f"the database in {source.url_env}")
    written = source.url or access.credential(source.url_env) or ""
    sqlite_url = _SQLITE_URL.fullmatch(written)
    if name := source.path or (sqlite_url and sqlite_url[1]):
        path = access.file(name)
        origin = {"source_file": name, "source_query": statement}
        return Fetch(it, origin, lambda: _rows(sql.query_sqlite(path, statement, seconds)))
    access.need_network("a database server")
    url = sql.server_url(written, access.credential(source.credential_env))
    address = sql.address_of(url)
    return Fetch(
        it,
        {"source": address, "source_query": statement},
        lambda: _rows(sql.query_server(url, statement, seconds)),
        _sending(address, source.credential_env or source.url_env),
        [url.password],
    )


def _rows(table: Table) -> tuple[bytes, Converted]:
    converted = from_records(table)
    return converted.markdown.encode(), converted


def _http(it: Extraction, source: HttpSource, access: Access) -> Fetch:
    address = public_url(source.url)
    access.need_network(address)
    credential = access.credential(source.credential_env)

    def run() -> tuple[bytes, Converted]:
        return _answer(*get(source, credential), source.records, credential)

    contact = _sending(address, source.credential_env)
    return Fetch(it, {"source": address}, run, contact, [credential])


def _mcp(it: Extraction, source: McpSource, access: Access) -> Fetch:
    address = public_url(source.url) if source.url else f"the program {source.command[0]}"
    access.need_network(address)
    if source.command and not access.allows_commands:
        raise Refusal(f"it runs `{' '.join(source.command)}`, which takes --allow-commands")
    need_extra("mcp", "an MCP source", "mcp")
    credential = access.credential(source.credential_env)

    def run() -> tuple[bytes, Converted]:
        text = access.call_tool(source.server(it.id), source.arguments, credential)
        return _answer(markup.clean(text), "", source.records, credential)

    origin = {"source": f"the MCP tool {source.tool} at {address}"}
    return Fetch(it, origin, run, _sending(origin["source"], source.credential_env), [credential])


def _answer(
    text: str, media_type: str, records: str | None, credential: str | None
) -> tuple[bytes, Converted]:
    converted = from_answer(text, media_type, records)
    if credential and any(
        it in converted.markdown for it in (credential, markup.escape(credential))
    ):
        raise Refusal("the answer repeats the credential, and a bundle gets published")
    # With `records`, a request id or a clock beside the list is no change to the source.
    return (converted.markdown if records else text).encode(), converted


def _sending(address: str, variable: str | None) -> str:
    return f"{address}, with the credential in {variable}" if variable else address


@contextmanager
def _blaming(it: Extraction, secrets: Sequence[str | None]) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        why = str(failure)
        for secret in filter(None, secrets):
            why = why.replace(secret, "[credential]")
        failure.args = (f"extraction '{it.id}': {why}",)
        raise
