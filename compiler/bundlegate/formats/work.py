"""Records of model activity: attempts, tool calls, unparsed replies and token usage."""

from collections.abc import Iterable, Mapping
from typing import Literal, Self

from bundlegate.base.phrases import format_whole, pluralise
from bundlegate.base.record import Record
from bundlegate.formats.proposal import Judgement, Proposal

CheckerVerdict = Literal["approve", "reject"]
LookupsEnded = Literal["done", "steps", "budget"]  # why a model stopped using its tools


class TokenUsage(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # of the input
    estimated_tokens: int = 0  # of the total: counted by bundlegate, as no server reported them
    calls: int = 0  # retries included

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    @classmethod
    def sum_of(cls, usages: Iterable[Self]) -> Self:
        usages = list(usages)
        return cls(**{key: sum(getattr(u, key) for u in usages) for key in cls.model_fields})

    def __str__(self) -> str:
        words = f"{format_whole(self.total)} tokens in {pluralise(self.calls, 'call')}"
        if self.estimated_tokens:
            words += f", {format_whole(self.estimated_tokens)} of them estimated"
        return words


def sum_by_role(parts: Iterable[Mapping[str, TokenUsage]]) -> dict[str, TokenUsage]:
    parts = list(parts)
    roles = dict.fromkeys(role for part in parts for role in part)
    return {role: TokenUsage.sum_of(p[role] for p in parts if role in p) for role in roles}


class Attempt(Record):
    """One round: a proposal, the validator's answer and, if that was yes, the checker's."""

    round: int
    proposal: Proposal
    judgement: Judgement
    checker_verdict: CheckerVerdict | None = None  # None if no checker answered
    checker_reason: str = ""


class ToolCall(Record):
    """A model's use of a tool, such as `search` or `read_file`."""

    role: str
    tool: str
    arguments: str  # JSON, as the model wrote it
    result_bytes: int
    failed: bool = False


class ExternalCall(Record):
    """A call to an MCP server. Records get published, so bodies are kept only on request."""

    server: str
    tool: str
    failed: bool = False
    result_bytes: int
    result_sha256: str
    arguments: str | None = None
    result: str | None = None


class ParseFailure(Record):
    approach_id: str
    role: str
    reason: str
    raw: str  # the reply, untouched


class ModelActivity(Record):
    """Everything that was done for one approach."""

    attempts: tuple[Attempt, ...] = ()
    tokens_by_role: Mapping[str, TokenUsage] = {}
    tool_calls: tuple[ToolCall, ...] = ()
    external_calls: tuple[ExternalCall, ...] = ()
    declined_citing: tuple[str, ...] = ()  # what the proposer relied on, if it gave no figure

    @property
    def token_usage(self) -> TokenUsage:
        return TokenUsage.sum_of(self.tokens_by_role.values())

    def then(self, later: "ModelActivity") -> "ModelActivity":
        return ModelActivity(
            attempts=self.attempts + later.attempts,
            tokens_by_role=sum_by_role([self.tokens_by_role, later.tokens_by_role]),
            tool_calls=self.tool_calls + later.tool_calls,
            external_calls=self.external_calls + later.external_calls,
            declined_citing=later.declined_citing or self.declined_citing,
        )
