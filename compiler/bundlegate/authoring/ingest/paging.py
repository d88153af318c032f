"""Reads what a service's answer says about further pages, in its body and its headers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from bundlegate.authoring.tables.table import StoredNumber

# Names are matched in lower case, with only their letters: `@odata.nextLink` is `odatanextlink`.
_NEXT = re.compile(
    r"(?:odata)?(?:next|neste)(?:page|side|records)?(?:link|url|uri|href|cursor|token|offset|key)?"
    r"|(?:next|ms)?continuation(?:token)?"
)
_HAS_MORE = re.compile(
    r"has(?:more|next)\w*|more(?:results|records)?|(?:is)?truncated|exceededtransferlimit"
)
_IS_LAST = re.compile(r"done|(?:is)?last(?:page)?")
_ROW_COUNT = re.compile(
    r"(?:odata|total|totalt)?(?:count|antall)|total(?:items|results|elements|records|rows|size|hits)?"
    r"|number(?:matched|ofrecords)|numfound|contentrange"
)
_PAGE_COUNT = re.compile(r"(?:total|num|numberof)?pages|pagecount|lastpage|antallsider")
_ADDRESS = re.compile(r"https?://|[/?]|[\w./-]+\?")
_DEEPEST = 4


class Paging(NamedTuple):
    next_url: str = ""  # as written, so perhaps relative
    more: str = ""  # the key that says that there is more, but not where
    rows: tuple[str, int] = ("", 0)  # the key that counts all rows, and its value
    pages: tuple[str, int] = ("", 0)

    def why_partial(self, rows: int, pages: int) -> str:
        """What shows that the last of so many pages was not the end. Empty if nothing does."""
        if self.rows[1] > rows:
            return f"'{self.rows[0]}' is {self.rows[1]}, but {rows} came"
        if not rows:
            return ""
        if self.next_url or self.more:
            return f"'{self.more}' says that there is more" if self.more else "it names a next page"
        return f"'{self.pages[0]}' is {self.pages[1]}" if self.pages[1] > pages else ""


def paging_of(body: Any, rows: Sequence[Any], headers: Mapping[str, str], next_url: str) -> Paging:
    """`rows` is the list in the body, and `next_url` the one in a `Link` header, if any."""
    paging = Paging(next_url)
    for key, value in (*_entries(body), *_header_entries(headers)):
        name = re.sub(r"[^a-z]", "", key.lower().removeprefix("x-"))
        count = int(value) if isinstance(value, str) and re.fullmatch(r"\d{1,18}", value) else 0
        if _NEXT.fullmatch(name) and value and value not in ("0", "-1"):
            url = value.get("href") or value.get("url") if isinstance(value, dict) else value
            if isinstance(url, str) and _ADDRESS.match(url):
                paging = paging._replace(next_url=paging.next_url or url)
            elif not isinstance(value, dict) or any(value.values()):
                paging = paging._replace(more=key)
        elif isinstance(value, bool):
            if (_HAS_MORE if value else _IS_LAST).fullmatch(name):
                paging = paging._replace(more=key)
        elif _ROW_COUNT.fullmatch(name) and count > paging.rows[1]:
            if name != "total" or not _is_a_sum(count, rows):
                paging = paging._replace(rows=(key, count))
        elif _PAGE_COUNT.fullmatch(name) and count:
            paging = paging._replace(pages=(key, count))
    return paging


def longest_list(body: Any) -> Sequence[Any]:
    """The list that an answer most likely pages, where the manifest names none."""
    lists = (it for key, it in _entries(body) if isinstance(it, list) and "links" not in key)
    return body if isinstance(body, list) else max(lists, key=len, default=[])


def _entries(body: Any, depth: int = 1) -> Iterator[tuple[str, Any]]:
    """The keys and values around the rows. A link in a list counts under its `rel`."""
    for key, value in body.items() if isinstance(body, dict) and depth <= _DEEPEST else ():
        # A search engine writes its count as {"value": 120}.
        yield key, value.get("value", value) if isinstance(value, dict) else value
        yield from _entries(value, depth + 1)
        if isinstance(value, list) and key.strip("_") in ("link", "links"):
            links = (it for it in value if isinstance(it, dict))
            yield from ((str(it.get("rel") or it.get("relation")), it) for it in links)


def _header_entries(headers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, value in headers.items():
        yield key, value.rpartition("/")[2] if key.lower() == "content-range" else value


def _is_a_sum(total: int, rows: Sequence[Any]) -> bool:
    """Whether a `total` adds up one of the rows' fields, and so is no count of rows."""
    sums: dict[str, Decimal] = {}
    for row in rows:
        for key, value in row.items() if isinstance(row, dict) else ():
            if isinstance(value, StoredNumber) and "e" not in value.lower():
                sums[key] = sums.get(key, 0) + Decimal(value)
    return total in sums.values()
