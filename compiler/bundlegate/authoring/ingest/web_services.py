"""Fetches an HTTP endpoint, and turns a service's answer into markdown."""

import json
from collections.abc import Mapping
from typing import Any

from bundlegate.authoring.ingest.conversion import (
    Conversion,
    from_tables,
    from_text,
    markdown_table,
)
from bundlegate.authoring.source_file import check_size, decode
from bundlegate.authoring.tables.delimited import read_delimited
from bundlegate.authoring.tables.table import Row, StoredNumber, Table, check_cells, check_rows
from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.base.phrases import join_names
from bundlegate.compiler import markup
from bundlegate.formats.extractions import HttpSource
from bundlegate.formats.profile import is_loopback


def public_url(url: str) -> str:
    """The URL without its query string, which may hold a key."""
    return url.partition("?")[0]


def http_get(source: HttpSource, credential: str | None) -> tuple[str, str]:
    """Make one GET request, and return the answer's text and media type."""
    import asyncio

    from bundlegate.base.blocking import run_blocking

    name, seconds = public_url(source.url), float(source.timeout_seconds)
    headers = {}
    if credential:
        if not credential.isascii():
            raise Refusal(f"{source.credential_env} holds a character that no header can carry")
        header = source.credential_header
        headers = {header: credential} if header else {"Authorization": f"Bearer {credential}"}
    try:
        # The client's own timeout starts anew with each byte that arrives.
        return run_blocking(asyncio.wait_for(_fetch(source.url, headers), seconds))
    except TimeoutError:
        raise ServiceFailure(f"{name} did not finish its answer in {seconds:g} s") from None


async def _fetch(url: str, headers: Mapping[str, str]) -> tuple[str, str]:
    import httpx2

    name, content = public_url(url), bytearray()
    try:
        async with (
            httpx2.AsyncClient(timeout=None, trust_env=not is_loopback(name)) as client,
            client.stream("GET", url, headers=headers) as answer,
        ):
            if answer.status_code != 200:
                redirect = "; a redirect is not followed" if answer.is_redirect else ""
                raise ServiceFailure(f"{name} answered with status {answer.status_code}{redirect}")
            if "next" in answer.links:
                raise Refusal(f"{name} answered with one page of several; ask it for all at once")
            async for chunk in answer.aiter_bytes():
                content += chunk
                check_size(name, len(content))
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ServiceFailure(f"{name} failed: {str(error) or type(error).__name__}") from None
    return decode(name, bytes(content)), answer.headers.get("content-type", "").lower()


def from_answer(text: str, media_type: str, records: str | None) -> Conversion:
    """Convert an answer: CSV or a list of JSON objects to a table, and anything else to text."""
    try:
        data = json.loads(text, parse_float=StoredNumber, parse_int=StoredNumber)
    except (ValueError, RecursionError):
        if records or "json" in media_type:
            raise Refusal("the answer is not valid JSON") from None
        if "csv" in media_type or "tab-separated" in media_type:
            return from_tables([read_delimited("the answer", text)])
        return from_text(text)
    for key in records.split(".") if records else ():
        if not isinstance(data, dict) or key not in data:
            known = f"; it has {join_names(data)}" if isinstance(data, dict) else ""
            raise Refusal(f"the answer has no '{key}'{known}")
        data = data[key]
    if not isinstance(data, list) or not all(isinstance(item, dict) for item in data):
        if records:
            raise Refusal(f"'{records}' in the answer is not a list of objects")
        return Conversion(markup.fenced(text, "json"))
    check_rows("the answer", len(data))
    names = list(dict.fromkeys(key for item in data for key in item))
    check_cells("the answer", len(data) * len(names))
    cells = [names, *([_cell(item.get(name)) for name in names] for item in data)]
    return from_records(Table("", [Row(*numbered) for numbered in enumerate(cells, 1)]))


def from_records(table: Table) -> Conversion:
    """Convert a table whose first row names the columns."""
    if len(table.rows) < 2 or not table.rows[0].cells:
        return Conversion("The source holds no rows.", ["it holds no rows"])
    return Conversion(markdown_table([row.cells for row in table.rows]))


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)
