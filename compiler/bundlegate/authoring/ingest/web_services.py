"""Fetches an HTTP endpoint, and turns a service's answer into markdown."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bundlegate.authoring.ingest.conversion import (
    Conversion,
    from_tables,
    from_text,
    markdown_table,
)
from bundlegate.authoring.ingest.paging import Paging, longest_list, paging_of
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


class Page(NamedTuple):
    """One answer from a service."""

    text: str
    media_type: str  # `json` if it could be read as such
    records: list[dict[str, Any]] | None  # its list of objects, if it has one
    length: int  # of that list, or else of its longest
    paging: Paging


def http_get(source: HttpSource, credential: str | None) -> list[Page]:
    """Fetch the URL, and each next page that it names on the same origin."""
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
        return run_blocking(asyncio.wait_for(_fetch_pages(source, headers), seconds))
    except TimeoutError:
        raise ServiceFailure(f"{name} did not finish its answer in {seconds:g} s") from None


async def _fetch_pages(source: HttpSource, headers: Mapping[str, str]) -> list[Page]:
    import httpx2

    name, pages, size = public_url(source.url), list[Page](), 0
    try:
        first = url = httpx2.URL(source.url)
        seen = set()
        async with httpx2.AsyncClient(timeout=None, trust_env=not is_loopback(name)) as client:
            while url not in seen:
                seen.add(url)
                async with client.stream("GET", url, headers=headers) as answer:
                    content = await _content(name, answer, size)
                size += len(content)
                link = answer.links.get("next", {}).get("url", "")
                page = read_page(decode(name, content), source.records, answer.headers, link)
                pages.append(page)
                if source.ignore_paging or not (page.records and page.paging.next_url):
                    return pages
                url = url.join(page.paging.next_url)
                if (url.scheme, url.userinfo, url.netloc) != (first.scheme, b"", first.netloc):
                    where = f"{url.scheme}://{url.netloc.decode()}"
                    raise Refusal(f"{name} has its next page at {where}, which is another origin")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ServiceFailure(f"{name} failed: {str(error) or type(error).__name__}") from None
    raise ServiceFailure(f"{name} names as its next page one that it has already sent")


async def _content(name: str, answer: Any, earlier_size: int) -> bytes:
    if answer.status_code != 200:
        redirect = "; a redirect is not followed" if answer.is_redirect else ""
        raise ServiceFailure(f"{name} answered with status {answer.status_code}{redirect}")
    content = bytearray()
    async for chunk in answer.aiter_bytes():
        content += chunk
        check_size(name, earlier_size + len(content))
    return bytes(content)


def read_page(text: str, path: str | None, headers: Mapping[str, str], next_url: str = "") -> Page:
    """`path` leads to the list of objects, and `next_url` is from a `Link` header."""
    media_type = headers.get("content-type", "").lower()
    try:
        body = data = json.loads(text, parse_float=StoredNumber, parse_int=StoredNumber)
    except (ValueError, RecursionError):
        if path or "json" in media_type:
            raise Refusal("the answer is not valid JSON") from None
        paging = paging_of(None, (), headers, next_url)
        return Page(text, media_type, None, len(text.splitlines()), paging)
    for key in path.split(".") if path else ():
        if not isinstance(data, dict) or key not in data:
            known = f"; it has {join_names(data)}" if isinstance(data, dict) else ""
            raise Refusal(f"the answer has no '{key}'{known}")
        data = data[key]
    if isinstance(data, list) and all(isinstance(item, dict) for item in data):
        return Page(text, "json", data, len(data), paging_of(body, data, headers, next_url))
    if path:
        raise Refusal(f"'{path}' in the answer is not a list of objects")
    items = longest_list(body)
    paging = paging_of(body if items else None, items, headers, next_url)
    return Page(text, "json", None, len(items), paging)


def from_pages(pages: Sequence[Page], ignore_paging: bool) -> Conversion:
    """Convert an answer: CSV or a list of JSON objects to a table, and anything else to text.
    One that is only a part of a list is refused or, if the manifest allows it, says so."""
    first, last, count = pages[0], pages[-1], sum(page.length for page in pages)
    paging = last.paging if last.length else Paging()  # an empty page may still name a next
    # Some services count their rows on the first page only.
    paging = paging._replace(rows=last.paging.rows if last.paging.rows[0] else first.paging.rows)
    why = paging.why_partial(count, len(pages))
    if why and not ignore_paging:
        can_follow = last.paging.next_url and last.media_type == "json" and last.records is None
        remedy = "Name the list in 'records'" if can_follow else "Ask for all of it at once"
        raise Refusal(
            f"the answer is only a part of a list: {why}. {remedy}, or set 'ignore_paging' to true"
        )
    converted = _converted(pages)
    if not why or not converted.markdown:
        return converted
    note = f"may be only a part of a list: {why}"
    return Conversion(f"This {markup.line(note)}.\n\n{converted.markdown}", [f"it {note}"])


def _converted(pages: Sequence[Page]) -> Conversion:
    text, media_type, *_ = pages[0]
    if pages[0].records is None:
        if "csv" in media_type or "tab-separated" in media_type:
            return from_tables([read_delimited("the answer", text)])
        return Conversion(markup.fenced(text, "json")) if media_type == "json" else from_text(text)
    if any(page.records is None for page in pages):
        raise Refusal("a later page of the answer is not a list of objects")
    data = [item for page in pages for item in page.records or ()]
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
