"""Puts questions to models about one subject, and keeps the record of what that took."""

import json
from collections.abc import Callable
from typing import TypeVar

from bundlegate.base.phrases import join_names, pluralise
from bundlegate.base.record import Record
from bundlegate.formats.profile import Role
from bundlegate.formats.work import Browsed, ModelActivity, ParseFailure, TokenUsage, ToolCall
from bundlegate.llm.budget import needed_for
from bundlegate.llm.chat import Call, Reply, Request, Unanswered, Unparsable, compact
from bundlegate.llm.client import Models
from bundlegate.llm.parsing import parse_reply, without_thinking
from bundlegate.llm.prompts import SESSION_TEMPLATES, Prompt
from bundlegate.llm.schema import Choices, strict_schema
from bundlegate.llm.tokens import cautious_tokens, window_tokens
from bundlegate.llm.tool_history import ToolExchange, ToolHistory
from bundlegate.llm.tools import ToolError, ToolResult, clipped
from bundlegate.llm.window import prompt_room

R = TypeVar("R", bound=Record)

PARSE_TRIES = 3
TOOL_STEPS = 10  # for one question
CALLS_PER_STEP = 4
_NO_BUDGET = "Error: the budget has no room for this result"
_FRAMING_TOKENS = 200  # the words around the results in a prompt


class ModelSession:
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
        self.was_rushed = False  # the budget ended the last question's exploring
        self._done = earlier or ModelActivity()
        self._under_way = ModelActivity()

    @property
    def work(self) -> ModelActivity:
        """A call that is under way counts at its worst, in case the process is killed."""
        return self._done.then(self._under_way)

    def amend(self, **fields: object) -> None:
        self._done = self._done.model_copy(update=fields)
        self._on_change(self)

    async def ask(
        self,
        role: Role,
        prompt: Prompt,
        shape: type[R],
        choices: Callable[[], Choices] = dict,
        notebook: ToolHistory | None = None,
        explore: bool = False,
        reviewed: bool = False,
    ) -> R:
        """A structured answer. With `explore`, the model may first use the notebook's tools, so
        `choices` is asked for afterwards. The lookups leave the budget room for the answer, and
        with `reviewed` for a checker of it too. One question at a time. Raises Unanswered."""
        notebook, budget = notebook or ToolHistory(()), self.models.budget
        explore = explore and bool(notebook.offered)
        steps = failures = 0
        complaint, self.was_rushed = "", False
        while True:
            schema = strict_schema(shape, choices(), bool(self.models.profile.bounded_schemas))
            request = self._answering(Request(role, (), schema=schema), prompt, notebook, complaint)
            # A review shows what the answer does, and so is taken to be as large.
            kept = needed_for(request, needed_for(request) if reviewed else 0)
            explore &= steps < TOOL_STEPS and not self.was_rushed
            if explore:
                step = self._exploring(role, prompt, notebook, TOOL_STEPS - steps)
                if await budget.affords(self, needed_for(step, kept)):
                    request = step
                else:
                    explore, self.was_rushed = False, True
            if reviewed and not explore:
                await budget.affords(self, kept)
                budget.put_first(self)  # an answer is worth little until it is reviewed
            reply = await self._call(request)
            notebook.close_step()
            if reply.calls and not reply.truncated and notebook.tools and steps < TOOL_STEPS:
                steps += 1
                await self.use_tools(role, reply, notebook, kept)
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
        self, role: Role, prompt: Prompt, notebook: ToolHistory, then: Prompt, later: int
    ) -> Browsed:
        """Tools alone, to fill the notebook for the question `then`. Once a file is read, they
        leave the budget room for that, and `later` tokens after it. Raises Unanswered."""
        budget, self.was_rushed = self.models.budget, False
        for steps in range(TOOL_STEPS, 0, -1):
            kept = needed_for(self._answering(Request(role, ()), then, notebook, ""), later)
            step = self._exploring(role, prompt, notebook, steps)
            if notebook.files_read and (self.was_rushed or needed_for(step, kept) > budget.left):
                return "budget"
            reply = await self._call(step)
            notebook.close_step()
            if reply.truncated:
                self._keep_unparsed(role, "it was cut off at the output cap", reply)
            elif reply.calls:
                await self.use_tools(role, reply, notebook, kept if notebook.files_read else None)
            else:
                return "done"
        return "steps"

    async def use_tools(
        self, role: Role, reply: Reply, notebook: ToolHistory, kept: int | None = None
    ) -> None:
        """Results are withheld once the budget cannot bear them on top of the `kept` tokens."""
        entries = []
        for place, call in enumerate(reply.calls):
            self.models.on_progress(
                f"{self.subject}: {clipped(call.name + ' ' + call.arguments, 90)}"
            )
            try:
                if place >= CALLS_PER_STEP:
                    raise ToolError(f"at most {CALLS_PER_STEP} calls are answered at a time")
                result = await self._use(call, notebook)
            except ToolError as error:
                result = ToolResult(f"Error: {error}", failed=True)
            if kept is not None:  # paid for in one prompt, and reserved by the byte in the next
                kept += cautious_tokens(result.text) + len(result.text.encode())
                if not await self.models.budget.affords(self, kept):
                    result = ToolResult(_NO_BUDGET, failed=True, external=result.external)
                    self.was_rushed = True
            # An outside tool's arguments are a body too, and are kept only with its own record.
            used = ToolCall(
                role=role,
                tool=clipped(call.name, 80),
                arguments=clipped(call.arguments, 500) if self._reads(call, notebook) else "",
                result_bytes=len(result.text.encode()),
                failed=result.failed,
            )
            external = (result.external,) if result.external else ()
            self._note(ModelActivity(tool_calls=(used,), external_calls=external), settled=True)
            entries.append(ToolExchange(_replayable(call), result))
        notebook.add_step(entries, without_thinking(reply.text))

    @staticmethod
    def _reads(call: Call, notebook: ToolHistory) -> bool:
        return call.name in notebook.tools and not notebook.tools[call.name].unanswered

    async def _use(self, call: Call, notebook: ToolHistory) -> ToolResult:
        tool = notebook.tools.get(call.name)
        if tool is None:
            offered = join_names((tool.name for tool in notebook.offered), most=20) or "none"
            raise ToolError(f"there is no tool '{clipped(call.name, 80)}'. Tools: {offered}")
        arguments = _arguments(call)
        if arguments is None:
            raise ToolError("the arguments are not a JSON object")
        if tool.unanswered:
            self._note(ModelActivity(external_calls=(tool.unanswered(arguments),)), settled=False)
        return await tool.run(arguments)

    async def _call(self, request: Request) -> Reply:
        def charge(usage: TokenUsage, settled: bool) -> None:
            if settled:
                self.on_call(request, usage)
            self._note(
                ModelActivity(tokens_by_role={request.role: usage} if usage.calls else {}), settled
            )

        budget = self.models.budget
        self.models.on_progress(
            f"{self.subject}: asking the {request.role} ({budget.spent} of {budget.cap} tokens)"
        )
        reply = await self.models.call(request, charge)
        if reply.refusal:
            raise Unanswered(reply.refusal)
        return reply

    def _note(self, work: ModelActivity, settled: bool) -> None:
        if settled:
            self._done, self._under_way = self._done.then(work), ModelActivity()
        else:
            self._under_way = work
        self._on_change(self)

    def _keep_unparsed(self, role: Role, reason: str, reply: Reply) -> None:
        raw = reply.text + "".join(compact(call._asdict()) for call in reply.calls)
        failure = ParseFailure(approach_id=self.subject, role=role, reason=reason, raw=raw)
        self.parse_failures.append(failure)
        self.models.on_progress(f"{self.subject}: the {role}'s reply did not parse: {reason}")
        self._on_change(self)

    def _exploring(self, role: Role, prompt: Prompt, notebook: ToolHistory, steps: int) -> Request:
        ending = SESSION_TEMPLATES.render("exploring", trail=notebook.trail(), steps=steps)
        request = Request(role, prompt.messages(ending), tuple(t.offer for t in notebook.offered))
        latest = notebook.latest_messages(self._room(request))
        return request._replace(messages=(*request.messages, *latest))

    def _answering(
        self, bare: Request, prompt: Prompt, notebook: ToolHistory, complaint: str
    ) -> Request:
        room = self._room(bare._replace(messages=prompt.messages(complaint)))
        shown, left_out = notebook.passages(room)
        ending = SESSION_TEMPLATES.render(
            "answering", shown=shown, left_out=left_out, complaint=complaint
        )
        return bare._replace(messages=prompt.messages(ending))

    def _room(self, request: Request) -> int:
        whole = prompt_room(self.models.profile, self.models.window)
        return whole - window_tokens(request) - _FRAMING_TOKENS


def _arguments(call: Call) -> dict[str, object] | None:
    try:
        arguments = json.loads(call.arguments or "{}")
        compact(arguments).encode()  # JSON can spell characters that UTF-8 cannot
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def _replayable(call: Call) -> Call:
    """Servers refuse a conversation in which an earlier call has broken arguments."""
    return call._replace(arguments=compact(_arguments(call) or {}))
