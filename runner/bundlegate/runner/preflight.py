"""The checks of `preflight`: small calls that show whether a profile can carry a run."""

import json
from typing import TYPE_CHECKING, Literal, NamedTuple

from bundlegate.base.errors import ServiceFailure
from bundlegate.base.phrases import format_whole
from bundlegate.base.record import Record
from bundlegate.formats.profile import Role
from bundlegate.llm.chat import ProviderFailure, Request, Unanswered, excerpt
from bundlegate.llm.client import Models
from bundlegate.llm.endpoint import Endpoint
from bundlegate.llm.prompts import Prompt
from bundlegate.llm.session import ModelSession
from bundlegate.llm.tokens import SMALL_WINDOW
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.reading.reading_tools import ReadingTools, reading_tools

if TYPE_CHECKING:
    from bundlegate.llm.mcp_client import McpTools


class Step(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str


class _Ready(Record):
    ready: bool


async def check_endpoint(models: Models, names: list[str]) -> Step:
    """Check that the server answers and lists the models.

    A name that is not listed is only a warning, since Azure does not list deployments.
    """
    assert isinstance(models.transport, Endpoint)
    try:
        body = await models.transport.get("/models")
    except Unanswered as failure:
        # Some servers keep no list, and some keys may not read it.
        is_unlisted = isinstance(failure, ProviderFailure) and failure.status in (403, 404)
        return Step("endpoint", "warning" if is_unlisted else "failed", str(failure))
    try:
        entries = json.loads(body)["data"] or ()
        served = {entry["id"].removesuffix(":latest"): entry for entry in entries}
    except (ValueError, LookupError, TypeError, AttributeError):
        return Step("endpoint", "failed", f"its answer is no list of models: {excerpt(body)}")
    if unlisted := [name for name in names if name.removesuffix(":latest") not in served]:
        return Step("endpoint", "warning", f"it answers, but does not list {', '.join(unlisted)}")
    for name in names:
        if date := served[name.removesuffix(":latest")].get("shutdown_date"):
            detail = f"{name} has a shutdown date of {excerpt(str(date))}; choose another model"
            return Step("endpoint", "warning", detail)
    return Step("endpoint", "ok", f"it answers, and lists {', '.join(names)}")


def check_window(models: Models) -> Step:
    window = models.window
    detail = f"{format_whole(window.tokens)} tokens ({window.source})"
    if window.tokens < SMALL_WINDOW:
        small = format_whole(SMALL_WINDOW)
        return Step("window", "warning", f"{detail}; few bundles fit in under {small}")
    return Step("window", "warning" if window.source == "assumed" else "ok", detail)


async def check_mcp(mcp_tools: "McpTools") -> Step:
    try:
        async with mcp_tools.connected():
            return Step("mcp", "ok", "; ".join(server.contact for server in mcp_tools.servers))
    except ServiceFailure as failure:
        return Step("mcp", "failed", str(failure))


async def check_schema(models: Models, role: Role) -> Step:
    session, model = ModelSession(models, "preflight"), models.profile.model_of(role)
    try:
        await session.ask(role, Prompt("This is a test.", 'Answer {"ready": true}.'), _Ready)
    except Unanswered as failure:
        return Step("schema", "failed", f"{model}: {failure}")
    usage = session.work.token_usage
    if usage.estimated_tokens:
        return Step("schema", "warning", f"{model} reports no usage, so calls count at their worst")
    return Step("schema", "ok", f"{model} answers in a strict schema ({usage})")


async def check_tools(models: Models) -> Step:
    """Have the model call a tool, and then send it the result, as a run would.

    Most runs need no tool calls, so a model that makes none is only a warning.
    """
    session, model = ModelSession(models, "preflight"), models.profile.model_of("proposer")
    history = ToolHistory(tool for tool in reading_tools(ReadingTools([])) if tool.name == "search")
    prompt = Prompt("This is a test.", "Call the search tool with the query 'light'.")
    request = Request("proposer", prompt.messages(), tuple(t.definition for t in history.offered))
    need = "MCP servers need tools"
    need = need if models.profile.small_model else f"large bundles and {need}"
    try:
        reply = await session.call(request)
        if not reply.calls:
            return Step("tools", "warning", f"{need}, and {model} called none")
        await session.use_tools("proposer", reply, history)
        results = history.latest_messages(models.window.tokens)
        await session.call(request._replace(messages=(*request.messages, *results)))
    except Unanswered as failure:
        if failure.stop != "service" or "does not support tools" in str(failure):  # Ollama's words
            return Step("tools", "warning", f"{need}: {failure.general_reason}")
        return Step("tools", "failed", f"{model}: {failure}")
    detail = f"{model} calls a tool, and takes its result"
    if models.profile.small_model:
        detail += "; runs give it a menu instead, unless you set small_model = false"
    return Step("tools", "ok", detail)
