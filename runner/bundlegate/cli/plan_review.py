"""Asks a person, or a pipe, to approve an exploration's plan. No answer is a refusal."""

import re
import sys

from bundlegate.cli.terminal import warn
from bundlegate.formats.exploration import PlanReview
from bundlegate.report.terminal.exploration import plan_text
from bundlegate.runner.exploration.explorer import NotApproved

_ANSWER = re.compile(r"\s*(?:approve[.\s]*|revise:?\s+(?P<text>\S.*?)\s*)", re.I | re.DOTALL)
_CHOICES = "`approve` or `revise <text>`"


def review_plan(plan: tuple[str, ...]) -> PlanReview:
    warn("\n".join(["Plan", *plan_text(plan)]))
    while True:
        print(f"Answer {_CHOICES}: ", end="", file=sys.stderr, flush=True)
        line = _next_line()
        if answer := _ANSWER.fullmatch(line):
            text = answer["text"] or ""
            return PlanReview(plan=plan, decision="revise" if text else "approve", text=text)
        # A pipe's next line may be `approve`, and would approve a plan that was to be revised.
        if line.strip() and not sys.stdin.isatty():
            raise NotApproved(f"the answer '{line.strip()}' is not {_CHOICES}")


def _next_line() -> str:
    try:
        line = sys.stdin.buffer.readline().decode("utf-8-sig") if sys.stdin else ""
    except UnicodeDecodeError:
        raise NotApproved("the answer is not UTF-8 text") from None
    if not (line and sys.stdin.isatty()):
        warn(line.strip())  # as a terminal would have echoed it
    if not line:
        raise NotApproved("the input ended before a plan was approved")
    return line
