"""Asks a model questions, runs the tools that it calls, and records the tokens used."""

import asyncio
import json
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from bundlegate.base.phrases import format_whole, join_names, pluralise
from bundlegate.base.record import Record
from bundlegate.formats.profile import Role
from bundlegate.formats.work import LookupsEnded, ModelActivity, ParseFailure, TokenUsage, ToolCall
from bundlegate.llm.budget import needed_for
from bundlegate.llm.chat import Call, Reply, Request, Unanswered, Unparsable, compact
from bundlegate.llm.client import Models
from bundlegate.llm.lookup_menu import LookupMenu
from bundlegate.llm.parsing import parse_reply, without_thinking
from bundlegate.llm.prompts import SESSION_TEMPLATES, Prompt
from bundlegate.llm.schema import Choices, strict_schema
from bundlegate.llm.tokens import cautious_tokens, prompt_room, window_tokens
from bundlegate.llm.tool_history import ToolExchange, ToolHistory
from bundlegate.llm.tools import ToolError, ToolResult, clipped

R = TypeVar("R", bound=Record)

PARSE_TRIES = 3
TOOL_STEPS = 10  # for one question
CALLS_PER_STEP = 4
PROGRESS_SECONDS = 15
_NO_BUDGET = "Error: the budget has no room for this result"
_FRAMING_TOKENS = 200  # the words around the results in a prompt


class ModelSession:
    """The questions about one subject, such as an approach. They are asked one at a time."""

    def __init__(
        self,
        models: Models,
        subject: str,
        earlier: ModelActivity | None = None,
        on_change: Callable[["ModelSession"], None] = lambda _: None,
    ) -> None:
        self.models, self.subject, self._on_change = models, subject, on_change
        self.on_call: Callable[[Request, TokenUsage], None] = lambda *_: None  # once it is paid
        self.parse_failures: list[ParseFailure] = []
        self.budget_ended_lookups = False  # during the last question
        self._done = earlier or ModelActivity()
        self._under_way = ModelActivity()

    @property
    def work(self) -> ModelActivity:
        """The activity so far. A call under way counts at its worst, in case of a kill."""
        return self._done.then(self._under_way)

    def amend(self, **fields: object) -> None:
        """Set fields of the recorded activity."""
        self._done = self._done.model_copy(update=fields)
        self._on_change(self)

    async def ask(
        self,
        role: Role,
        prompt: Prompt,
        shape: type[R],
        choices: Callable[[], Choices] = dict,
        history: ToolHistory | None = None,
        explore: bool = False,
        reviewed: bool = False,
    ) -> R:
        """Ask for an answer of the given shape, and ask again if it does not parse.

        With `explore`, the model may first use the history's tools, and `choices` is called after
        that. The lookups leave room in the budget for the answer, and with `reviewed` for a
        checker's call too. Raises Unanswered.
        """
        history, budget = history or ToolHistory(()), self.models.budget
        explore = explore and bool(history.offered)
        if explore:
            await self._make_first_calls(role, history)
        steps = failures = 0
        complaint, self.budget_ended_lookups = "", False
        while True:
            schema = strict_schema(shape, choices(), bool(self.models.profile.bounded_schemas))
            request = self._answer_request(
                Request(role, (), schema=schema), prompt, history, complaint
            )
            # The checker's prompt repeats these passages, so reserve as many tokens for it.
            reserved = needed_for(request, needed_for(request) if reviewed else 0)
            explore &= steps < TOOL_STEPS and not self.budget_ended_lookups
            if explore:
                step = self._lookup_request(role, prompt, history, TOOL_STEPS - steps)
                if await budget.affords(self, needed_for(step, reserved)):
                    request = step
                else:
                    explore, self.budget_ended_lookups = False, True
            if reviewed and not explore:
                await budget.affords(self, reserved)
                budget.put_first(self)  # an answer is worth little until it is reviewed
            reply = await (
                self._ask_for_lookup(request, history) if explore else self.call(request)
            )
            history.close_step()
            if reply.calls and not reply.truncated and history.tools and steps < TOOL_STEPS:
                steps += 1
                await self.use_tools(role, reply, history, reserved)
                continue
            try:
                return parse_reply(reply, shape)
            except Unparsable as error:
                was_exploring, explore = explore, False
                if (
                    was_exploring
                    and not reply.truncated
                    and "{" not in without_thinking(reply.text)
                ):
                    continue  # it only says that it has read enough
                complaint, failures = str(error), failures + 1
                self._keep_unparsed(role, complaint, reply)
                if failures == PARSE_TRIES:
                    hint = "; raise max_output_tokens in the profile" if reply.truncated else ""
                    raise Unparsable(
                        f"none of the {role}'s {pluralise(failures, 'reply', 'replies')} parsed;"
                        f" of the last, {complaint}{hint}"
                    ) from None

    async def browse(
        self, role: Role, prompt: Prompt, history: ToolHistory, then: Prompt, later: int
    ) -> LookupsEnded:
        """Let the model use tools to prepare for the question `then`, and say why it stopped.

        Once it has read a file, its lookups leave room in the budget for that question and for
        `later` tokens more. Raises Unanswered.
        """
        budget, self.budget_ended_lookups = self.models.budget, False
        await self._make_first_calls(role, history)
        for steps in range(TOOL_STEPS, 0, -1):
            reserved = needed_for(self._answer_request(Request(role, ()), then, history, ""), later)
            step = self._lookup_request(role, prompt, history, steps)
            if history.files_read and (
                self.budget_ended_lookups or needed_for(step, reserved) > budget.left
            ):
                return "budget"
            reply = await self._ask_for_lookup(step, history)
            history.close_step()
            if reply.truncated:
                self._keep_unparsed(role, "it was cut off at the output cap", reply)
            elif reply.calls:
                await self.use_tools(role, reply, history, reserved if history.files_read else None)
            else:
                return "done"
        return "steps"

    def _uses_menu(self, history: ToolHistory) -> bool:
        """A menu cannot hold the arguments of an MCP tool, so those need a model's own calls."""
        has_mcp_tools = any(tool.is_external for tool in history.offered)
        return bool(self.models.profile.small_model) and not has_mcp_tools

    async def _make_first_calls(self, role: Role, history: ToolHistory) -> None:
        if self._uses_menu(history) and not history.entries:
            await self.use_tools(role, Reply("", tuple(history.first_calls)), history)

    async def _ask_for_lookup(self, request: Request, history: ToolHistory) -> Reply:
        """Send one step of reading. A choice from the menu comes back as tool calls."""
        reply = await self.call(request)
        if not self._uses_menu(history):
            return reply
        try:
            return Reply("", LookupMenu(history).calls_for(reply))
        except Unparsable as error:
            self._keep_unparsed(request.role, str(error), reply)
            return Reply("")

    async def use_tools(
        self, role: Role, reply: Reply, history: ToolHistory, reserved: int | None = None
    ) -> None:
        """Run the tool calls of a reply, and add their results to the history.

        A result is withheld if the budget has no room for it beside the `reserved` tokens.
        """
        entries = []
        for place, call in enumerate(reply.calls):
            self.models.on_progress(
                f"{self.subject}: {clipped(call.name + ' ' + call.arguments, 90)}"
            )
            try:
                if place >= CALLS_PER_STEP:
                    raise ToolError(f"at most {CALLS_PER_STEP} calls are answered at a time")
                result = await self._run_tool(call, history)
            except ToolError as error:
                result = ToolResult(f"Error: {error}", failed=True)
            if reserved is not None:  # paid for in one prompt, and reserved by the byte in the next
                reserved += cautious_tokens(result.text) + len(result.text.encode())
                if not await self.models.budget.affords(self, reserved):
                    result = ToolResult(_NO_BUDGET, failed=True, external=result.external)
                    self.budget_ended_lookups = True
            # An MCP tool's arguments may be private, so only `keep_bodies` records them.
            used = ToolCall(
                role=role,
                tool=clipped(call.name, 80),
                arguments=clipped(call.arguments, 500)
                if self._is_reading_tool(call, history)
                else "",
                result_bytes=len(result.text.encode()),
                failed=result.failed,
            )
            external = (result.external,) if result.external else ()
            self._record_activity(
                ModelActivity(tool_calls=(used,), external_calls=external), settled=True
            )
            entries.append(ToolExchange(_replayable(call), result))
        history.add_step(entries, without_thinking(reply.text))

    @staticmethod
    def _is_reading_tool(call: Call, history: ToolHistory) -> bool:
        return call.name in history.tools and not history.tools[call.name].is_external

    async def _run_tool(self, call: Call, history: ToolHistory) -> ToolResult:
        tool = history.tools.get(call.name)
        if tool is None:
            offered = join_names((tool.name for tool in history.offered), most=20) or "none"
            raise ToolError(f"there is no tool '{clipped(call.name, 80)}'. Tools: {offered}")
        arguments = _arguments(call)
        if arguments is None:
            raise ToolError("the arguments are not a JSON object")
        if tool.unanswered:
            self._record_activity(
                ModelActivity(external_calls=(tool.unanswered(arguments),)), settled=False
            )
        return await tool.run(arguments)

    async def call(self, request: Request) -> Reply:
        """Send one request, and record its cost. Raises Unanswered."""

        def charge(usage: TokenUsage, settled: bool) -> None:
            if settled:
                self.on_call(request, usage)
            self._record_activity(
                ModelActivity(tokens_by_role={request.role: usage} if usage.calls else {}), settled
            )

        budget = self.models.budget
        spent = f"{format_whole(budget.spent)} of {format_whole(budget.cap)} tokens"
        self.models.on_progress(f"{self.subject}: asking the {request.role} ({spent})")
        progress = _WaitProgress(f"{self.subject}: waiting for the {request.role}")
        reporting = asyncio.create_task(progress.report(self.models.on_progress))
        try:
            reply = await self.models.call(request, charge, progress.count_chunk)
        finally:
            reporting.cancel()
        if reply.refusal:
            raise Unanswered(reply.refusal)
        return reply

    def _record_activity(self, work: ModelActivity, settled: bool) -> None:
        if settled:
            self._done, self._under_way = self._done.then(work), ModelActivity()
        else:
            self._under_way = work
        self._on_change(self)

    def _keep_unparsed(self, role: Role, reason: str, reply: Reply) -> None:
        raw = reply.text + "".join(compact(call.as_sent) for call in reply.calls)
        failure = ParseFailure(approach_id=self.subject, role=role, reason=reason, raw=raw)
        self.parse_failures.append(failure)
        self.models.on_progress(f"{self.subject}: the {role}'s reply did not parse: {reason}")
        self._on_change(self)

    def _lookup_request(
        self, role: Role, prompt: Prompt, history: ToolHistory, steps: int
    ) -> Request:
        if self._uses_menu(history):
            return self._menu_request(role, prompt.task, history)
        prompt = prompt._replace(examples=())  # they show answers, and each step would pay for them
        ending = SESSION_TEMPLATES.render(
            "exploring", earlier_lookups=history.earlier_lookups(), steps=steps
        )
        request = Request(
            role, prompt.messages(ending), tuple(t.definition for t in history.offered)
        )
        latest = history.latest_messages(self._room(request))
        return request._replace(messages=(*request.messages, *latest))

    def _menu_request(self, role: Role, task: str, history: ToolHistory) -> Request:
        menu = LookupMenu(history)
        schema = menu.schema(bool(self.models.profile.bounded_schemas))

        def showing(shown: list[ToolExchange]) -> Request:
            prompt = SESSION_TEMPLATES.prompt("choosing", task=task, menu=menu, shown=shown)
            return Request(role, prompt.messages(), schema=schema)

        return showing(history.newest(self._room(showing([]))))

    def _answer_request(
        self, bare: Request, prompt: Prompt, history: ToolHistory, complaint: str
    ) -> Request:
        room = self._room(bare._replace(messages=prompt.messages(complaint)))
        shown, left_out = history.passages(room)
        opening = SESSION_TEMPLATES.render("passages", shown=shown, left_out=left_out)
        ending = SESSION_TEMPLATES.render("answering", complaint=complaint)
        return bare._replace(messages=prompt.messages(ending, opening))

    def _room(self, request: Request) -> int:
        whole = prompt_room(self.models.profile, self.models.window)
        return whole - window_tokens(request) - _FRAMING_TOKENS


class _WaitProgress:
    """Says at intervals how long a call has taken, and how much of its reply has come."""

    def __init__(self, heading: str) -> None:
        self._heading, self._chunks = heading, 0

    def count_chunk(self) -> None:
        self._chunks += 1

    async def report(self, on_progress: Callable[[str], None]) -> None:
        for intervals in count(1):
            await asyncio.sleep(PROGRESS_SECONDS)
            received = f"{pluralise(self._chunks, 'chunk')} received"
            on_progress(f"{self._heading} ({intervals * PROGRESS_SECONDS:g} s, {received})")


def _arguments(call: Call) -> dict[str, object] | None:
    try:
        arguments = json.loads(call.arguments or "{}")
        compact(arguments).encode()  # JSON can spell characters that UTF-8 cannot
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _replayable(call: Call) -> Call:
    """Make the arguments valid JSON, since servers refuse a history with broken ones."""
    return call._replace(arguments=compact(_arguments(call) or {}))
