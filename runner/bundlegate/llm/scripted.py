"""Plays a file of scripted replies in a model's place, with the usual budget and tools."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from bundlegate.base.text import encodable, estimate_tokens
from bundlegate.formats.profile import ROLES, Profile
from bundlegate.formats.script import Script
from bundlegate.formats.work import TokenUsage
from bundlegate.llm.budget import Budget
from bundlegate.llm.chat import Call, Reply, Request, ScriptEnded, Window, compact
from bundlegate.llm.client import Models
from bundlegate.llm.tokens import likely_tokens

# One approach at a time, so that the replies are used in order. The address is never contacted.
PROFILE = Profile(name="scripted", base_url="http://scripted.invalid", model="scripted")
WINDOW = Window(128_000, "assumed")


class Scripted:
    """A transport that answers each role with its next scripted reply."""

    def __init__(self, script: Script) -> None:
        self._replies = {role: deque(getattr(script, role)) for role in ROLES}
        self.requests: list[Request] = []  # all that were answered

    @property
    def unused(self) -> dict[str, int]:
        return {role: len(replies) for role, replies in self._replies.items() if replies}

    def models(self, budget: Budget) -> Models:
        return Models(PROFILE, self, budget, WINDOW, "scripted")

    def connected(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def send(self, request: Request, output_cap: int, on_chunk: Callable[[], None]) -> Reply:
        if not self._replies[request.role]:
            raise ScriptEnded(f"the script has no more replies for the {request.role}")
        self.requests.append(request)
        scripted = self._replies[request.role].popleft()
        text = _as_text(scripted)
        sent, written = likely_tokens(request), min(estimate_tokens(len(text.encode())), output_cap)
        usage = TokenUsage(
            input_tokens=sent, output_tokens=written, estimated_tokens=sent + written, calls=1
        )
        match scripted:
            case {"call": {"name": str(name), **call}}:
                arguments = _as_text(call.get("arguments", {}))
                return Reply("", (Call(f"call-{len(self.requests)}", name, arguments),), usage)
        return Reply(text, usage=usage)


def _as_text(value: object) -> str:
    return encodable(value if isinstance(value, str) else compact(value))
