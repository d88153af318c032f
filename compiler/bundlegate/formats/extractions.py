"""The format of an ingest manifest, which lists the data to fetch and where it is."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from bundlegate.base.json_errors import MisplacedError
from bundlegate.base.numerals import as_json_number
from bundlegate.base.record import PositiveAmount, Record, SafeName, Text
from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import Url, check_may_carry


def _concept_type(name: str) -> str:
    if name.casefold() == "verdict":
        raise ValueError("ingest cannot write a verdict; only a person or a promotion can")
    if not re.fullmatch(r"[A-Za-zÆØÅæøå][\w -]{0,60}", name):
        raise ValueError("must be a word, such as reference")
    return name


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("must be the name of an environment variable, not its value")
    return name


def _with_plain_numbers(arguments: Mapping[str, Any]) -> Any:
    """Turn the JSON reader's Decimals back into numbers, or they would be sent as text."""
    return json.loads(json.dumps(arguments, default=as_json_number))


Variable = Annotated[Text, AfterValidator(_variable)]


class CsvSource(Record):
    path: Text  # a file or a folder, from the manifest's folder


class SqlSource(Record):
    query: Text
    path: Text | None = None  # an SQLite file
    url: Text | None = None
    url_env: Variable | None = None
    credential_env: Variable | None = None  # the password for `url`
    timeout_seconds: PositiveAmount = Field(default=60, validate_default=True)

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if sum(map(bool, (self.path, self.url, self.url_env))) != 1:
            raise MisplacedError("give one of 'path', 'url' and 'url_env'")
        if self.credential_env and self.path:
            raise MisplacedError("an SQLite file takes no credential", "credential_env")
        if re.search(r"://[^/@]*:[^@]*@|(?i:password|pwd)(=|%3[dD])", self.url or ""):
            raise MisplacedError("the URL holds a password; name it in 'credential_env'", "url")
        return self


class HttpSource(Record):
    url: Url
    credential_env: Variable | None = None
    credential_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")] | None = None
    records: Text | None = None  # the dotted path to a list in the answer
    ignore_paging: bool = False  # take the first answer, even if it is only a part of a list
    timeout_seconds: PositiveAmount = Field(default=60, validate_default=True)

    @model_validator(mode="after")
    def _keeps_its_credential_safe(self) -> Self:
        if self.credential_header and not self.credential_env:
            raise MisplacedError("'credential_header' needs 'credential_env'", "credential_header")
        check_may_carry(self.url, self.credential_env)
        return self


class McpSource(Record):
    tool: Text
    arguments: Annotated[Mapping[str, Any], AfterValidator(_with_plain_numbers)] = {}
    url: Url | None = None
    command: tuple[Text, ...] = ()
    credential_env: Variable | None = None
    records: Text | None = None
    ignore_paging: bool = False
    timeout_seconds: PositiveAmount = Field(default=60, validate_default=True)

    def server(self, name: str) -> McpServer:
        return McpServer(
            name=name,
            transport="http" if self.url else "stdio",
            url=self.url,
            command=self.command,
            allowed_tools=(self.tool,),
            timeout_seconds=self.timeout_seconds,
            credential_env=self.credential_env,
        )

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise MisplacedError("give one of 'url' and 'command'")
        check_may_carry(self.url, self.credential_env)
        return self


class Extraction(Record):
    id: SafeName
    okf_type: Annotated[Text, AfterValidator(_concept_type)]
    title: Annotated[Text, Field(max_length=200)] | None = None
    description: Annotated[Text, Field(max_length=500)] | None = None
    dimension: Annotated[Text, Field(max_length=80)] | None = None
    csv: CsvSource | None = None
    sql: SqlSource | None = None
    http: HttpSource | None = None
    mcp: McpSource | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.csv, self.sql, self.http, self.mcp))) != 1:
            raise MisplacedError(f"'{self.id}' needs one of 'csv', 'sql', 'http' and 'mcp'")
        return self


class IngestManifest(Record):
    extractions: Annotated[tuple[Extraction, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        seen: set[str] = set()
        for place, extraction in enumerate(self.extractions):
            if extraction.id.casefold() in seen:
                reason = f"the id '{extraction.id}' is repeated"
                raise MisplacedError(reason, "extractions", place, "id")
            seen.add(extraction.id.casefold())
        return self
