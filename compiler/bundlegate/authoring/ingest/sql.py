"""Runs a read-only SQL query against an SQLite file or a database server."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from bundlegate.authoring.source_file import check_size
from bundlegate.authoring.tables.table import Row, StoredNumber, Table, check_cells, check_rows
from bundlegate.base.errors import Refusal, ServiceFailure
from bundlegate.base.extras import need_extra

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*(?!!).*?\*/""", re.DOTALL)
_READING = re.compile(r"[\s(]*(?:select|with|values)\b", re.IGNORECASE)
_WRITING = re.compile(
    r"\b(?:insert|update|delete|merge|into|drop|alter|create|truncate|grant|exec|execute|commit)\b",
    re.IGNORECASE,
)
_SQLITE_READS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_ANSWER = "the query's answer"
_HAVE_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")


def check_read_only(query: str) -> str:
    """Return the query without its final `;`. Refuse all but one statement that only reads."""
    statement = query.rstrip("; \t\r\n")
    # Also inside quotes: databases disagree on where a quote ends.
    if ";" in statement:
        raise Refusal("the query must be one statement, with no ';' inside it")
    bare = _QUOTED_OR_COMMENT.sub(" ", statement)
    if writing := _WRITING.search(bare):
        raise Refusal(f"the query must only read, but holds {writing[0].upper()}")
    if not _READING.match(bare):
        raise Refusal("the query must only read: start it with SELECT, WITH or VALUES")
    return statement


def query_sqlite(path: Path, statement: str, seconds: float) -> Table:
    deadline = time.monotonic() + seconds
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.set_authorizer(
                lambda action, *_: (
                    sqlite3.SQLITE_OK if action in _SQLITE_READS else sqlite3.SQLITE_DENY
                )
            )
            database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            cursor = database.execute(statement)
            return _table([column[0] for column in cursor.description], cursor)
    except sqlite3.Error as error:
        why = f"no answer in {seconds:g} s" if time.monotonic() > deadline else error
        raise Refusal(f"the query of {path.name} failed: {why}") from None


def server_url(text: str, password: str | None) -> Any:
    need_extra("sql", "a database URL", "sqlalchemy", "pg8000")
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise Refusal("the database URL is not of the form dialect://user@host/database") from None
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+pg8000")
    if url.get_backend_name() in ("sqlite", "duckdb"):
        raise Refusal("a database file is read only through 'path', and only if it is SQLite")
    return url.set(password=password) if password else url


def address_of(url: Any) -> str:
    port = f":{url.port}" if url.port else ""
    return f"{url.get_backend_name()}://{url.host or ''}{port}/{url.database or ''}"


def query_server(url: Any, statement: str, seconds: float) -> Table:
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import DBAPIError, SQLAlchemyError

    backend = url.get_backend_name()
    try:
        patience = {"timeout": seconds + 1} if url.drivername.endswith("+pg8000") else {}
        connection = create_engine(url, poolclass=NullPool, connect_args=patience).connect()
    except (DBAPIError, OSError) as error:
        raise ServiceFailure(
            f"{address_of(url)} cannot be reached: {_driver_message(error)}"
        ) from None
    except (SQLAlchemyError, ImportError, TypeError) as error:
        raise Refusal(f"no installed driver takes this {url.drivername} URL: {error}") from None
    try:
        with connection:  # never committed, so leaving it rolls back
            run = connection.execution_options(no_parameters=True).exec_driver_sql
            if backend in _HAVE_READ_ONLY_TRANSACTIONS:
                run("SET TRANSACTION READ ONLY")
            if backend == "postgresql":
                run(f"SET LOCAL statement_timeout = {max(1, int(seconds * 1000))}")
            # Streamed, or the driver would hold all of an endless answer before the first row.
            result = run(statement, execution_options={"stream_results": True})
            return _table(list(result.keys()), _until_timeout(seconds, result))
    except (SQLAlchemyError, OSError) as error:
        is_lost = getattr(error, "connection_invalidated", isinstance(error, OSError))
        failure = ServiceFailure if is_lost else Refusal
        raise failure(f"the query of {address_of(url)} failed: {_driver_message(error)}") from None


def _until_timeout(
    seconds: float, records: Iterable[Sequence[object]]
) -> Iterator[Sequence[object]]:
    """Yield rows until the time is up. The server's own timeout restarts with each batch."""
    deadline = time.monotonic() + seconds
    for record in records:
        if time.monotonic() > deadline:
            raise Refusal(f"the query did not finish within its timeout of {seconds:g} s")
        yield record


def _driver_message(error: BaseException) -> str:
    cause = getattr(error, "orig", None) or error
    fields = cause.args[0] if cause.args else None
    return str(fields.get("M", fields) if isinstance(fields, dict) else cause)


def _table(names: Sequence[str], records: Iterable[Sequence[object]]) -> Table:
    rows, size = [Row(1, names)], 0
    for number, record in enumerate(records, 2):
        cells = [_text(value) for value in record]
        size += sum(map(len, cells))
        check_rows(_ANSWER, number)
        check_cells(_ANSWER, number * len(cells))
        check_size(_ANSWER, size)
        rows.append(Row(number, cells))
    return Table("", rows)


def _text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return f"({len(value)} bytes of binary data)"
    if isinstance(value, float | Decimal):
        return StoredNumber(f"{Decimal(str(value)):f}")
    return "" if value is None else str(value)
