"""Ingests the CSV, SQL, HTTP and MCP extractions that a manifest lists."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.ingest import sql
from bundlegate.authoring.ingest.concept_files import ConvertedSource, without_text, write_source
from bundlegate.authoring.ingest.conversion import Conversion, from_tables
from bundlegate.authoring.ingest.documents import Progress
from bundlegate.authoring.ingest.log import update_index_and_log
from bundlegate.authoring.ingest.web_services import (
    Page,
    from_pages,
    from_records,
    http_get,
    public_url,
    read_page,
)
from bundlegate.authoring.source_file import decode, read_source
from bundlegate.authoring.tables import delimited
from bundlegate.authoring.tables.table import Table
from bundlegate.base.errors import Failure, Refusal
from bundlegate.base.extras import need_extra
from bundlegate.base.phrases import join_names
from bundlegate.compiler import markup
from bundlegate.formats.extractions import CsvSource, Extraction, HttpSource, McpSource, SqlSource
from bundlegate.formats.ingestion import IngestResult
from bundlegate.formats.mcp_config import McpServer

_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///(.*)")


class Permissions(NamedTuple):
    """What the user lets a manifest reach. The manifest itself cannot widen it."""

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


class PreparedExtraction(NamedTuple):
    """An extraction that has passed its checks, and is fetched when `run` is called."""

    extraction: Extraction
    origin: Mapping[str, str]  # the frontmatter that says where it came from
    run: Callable[[], tuple[bytes, Conversion]]
    contact: str = ""
    secrets: Sequence[str | None] = ()


def prepare_extractions(
    extractions: Sequence[Extraction], permissions: Permissions
) -> list[PreparedExtraction]:
    """Check every extraction, so that a bad one is refused before any is fetched."""
    prepared = []
    for it in extractions:
        with _errors_naming(it, ()):
            if it.csv:
                prepared.append(_csv(it, it.csv, permissions))
            elif it.sql:
                prepared.append(_sql(it, it.sql, permissions))
            elif it.http:
                prepared.append(_http(it, it.http, permissions))
            elif it.mcp:
                prepared.append(_mcp(it, it.mcp, permissions))
    return prepared


def ingest_extractions(
    draft: Draft, prepared: Sequence[PreparedExtraction], now: str, progress: Progress
) -> list[IngestResult]:
    results = []
    for it, origin, run, _, secrets in prepared:
        with progress(f"Fetching {it.id}"), _errors_naming(it, secrets):
            content, converted = run()
        digest, path = sha256(content).hexdigest(), f"ingest-{it.id}.md"
        if not converted.markdown:
            results.append(without_text(draft, it.id, path, converted))
            continue
        fields = {"description": it.description, "dimension": it.dimension, **origin}
        source = ConvertedSource(
            it.id, path, it.okf_type, it.title or it.id, fields, digest, converted
        )
        results.append(write_source(draft, source, now))
    update_index_and_log(draft, results, now)
    return results


def _csv(it: Extraction, source: CsvSource, permissions: Permissions) -> PreparedExtraction:
    top = permissions.file(source.path)
    names = sorted(p.name for p in top.iterdir() if p.name[0] != ".") if top.is_dir() else [""]
    found = {name: permissions.file(f"{source.path}/{name}") for name in names}
    files = {n: path for n, path in found.items() if path.suffix.lower() in delimited.SUFFIXES}
    if not files:
        raise Refusal(f"'{source.path}' is no CSV file, nor a folder that holds one")

    def table_in(name: str, content: bytes) -> Table:
        shown = name or source.path
        return delimited.read_delimited(shown, decode(shown, content))._replace(sheet=name)

    def run() -> tuple[bytes, Conversion]:
        contents = {name: read_source(path) for name, path in files.items()}
        tables = [table_in(name, content) for name, content in contents.items()]
        rest = sorted(found.keys() - files)
        others = [f"not CSV, so left out: {join_names(rest)}"] if rest else []
        return b"".join(contents.values()), from_tables(tables)._replace(notes=others)

    return PreparedExtraction(it, {"source_file": source.path}, run)


def _sql(it: Extraction, source: SqlSource, permissions: Permissions) -> PreparedExtraction:
    statement, seconds = sql.check_read_only(source.query), float(source.timeout_seconds)
    if source.url_env:
        permissions.need_network(f"the database in {source.url_env}")
    written = source.url or permissions.credential(source.url_env) or ""
    sqlite_url = _SQLITE_URL.fullmatch(written)
    if name := source.path or (sqlite_url and sqlite_url[1]):
        path = permissions.file(name)
        origin = {"source_file": name, "source_query": statement}
        return PreparedExtraction(
            it, origin, lambda: _rows(sql.query_sqlite(path, statement, seconds))
        )
    permissions.need_network("a database server")
    url = sql.server_url(written, permissions.credential(source.credential_env))
    address = sql.address_of(url)
    return PreparedExtraction(
        it,
        {"source": address, "source_query": statement},
        lambda: _rows(sql.query_server(url, statement, seconds)),
        _describe_contact(address, source.credential_env or source.url_env),
        [url.password],
    )


def _rows(table: Table) -> tuple[bytes, Conversion]:
    converted = from_records(table)
    return converted.markdown.encode(), converted


def _http(it: Extraction, source: HttpSource, permissions: Permissions) -> PreparedExtraction:
    address = public_url(source.url)
    permissions.need_network(address)
    credential = permissions.credential(source.credential_env)

    def run() -> tuple[bytes, Conversion]:
        return _answer(http_get(source, credential), source, credential)

    contact = _describe_contact(address, source.credential_env)
    return PreparedExtraction(it, {"source": address}, run, contact, [credential])


def _mcp(it: Extraction, source: McpSource, permissions: Permissions) -> PreparedExtraction:
    address = public_url(source.url) if source.url else f"the program {source.command[0]}"
    permissions.need_network(address)
    if source.command and not permissions.allows_commands:
        raise Refusal(f"it runs `{' '.join(source.command)}`, which takes --allow-commands")
    need_extra("mcp", "an MCP source", "mcp")
    credential = permissions.credential(source.credential_env)

    def run() -> tuple[bytes, Conversion]:
        text = permissions.call_tool(source.server(it.id), source.arguments, credential)
        return _answer([read_page(markup.clean(text), source.records, {})], source, credential)

    origin = {"source": f"the MCP tool {source.tool} at {address}"}
    return PreparedExtraction(
        it, origin, run, _describe_contact(origin["source"], source.credential_env), [credential]
    )


def _answer(
    pages: Sequence[Page], source: HttpSource | McpSource, credential: str | None
) -> tuple[bytes, Conversion]:
    converted = from_pages(pages, source.ignore_paging)
    if credential and any(
        it in converted.markdown for it in (credential, markup.escape(credential))
    ):
        raise Refusal("the answer repeats the credential, and a bundle gets published")
    # With `records`, a request id or a clock beside the list is no change to the source.
    text = converted.markdown if source.records else "".join(page.text for page in pages)
    return text.encode(), converted


def _describe_contact(address: str, variable: str | None) -> str:
    return f"{address}, with the credential in {variable}" if variable else address


@contextmanager
def _errors_naming(it: Extraction, secrets: Sequence[str | None]) -> Iterator[None]:
    """Name the extraction in any failure, and take its credentials out of the message."""
    try:
        yield
    except Failure as failure:
        why = str(failure)
        for secret in filter(None, secrets):
            why = why.replace(secret, "[credential]")
        failure.args = (f"extraction '{it.id}': {why}",)
        raise
