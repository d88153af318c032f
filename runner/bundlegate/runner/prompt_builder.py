"""Builds the proposer's and the checker's prompts for a job."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple, Self

from bundlegate.base.phrases import format_number
from bundlegate.formats.announcement import Announcement, ModelPlan
from bundlegate.formats.bundle import BASELINE
from bundlegate.formats.claim import Calculation
from bundlegate.formats.costs import DEFAULT_SAVING_SHARE
from bundlegate.formats.current import not_current_mark
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import RUN_ROLES, Profile, Role
from bundlegate.formats.proposal import Place
from bundlegate.formats.replies import UNKNOWN, Draft, OneLineDraft, UnanchoredDraft
from bundlegate.formats.work import Attempt
from bundlegate.llm.chat import Call, Request, Window
from bundlegate.llm.prompts import Prompt
from bundlegate.llm.schema import Choices, fits_enum, strict_schema
from bundlegate.llm.tokens import (
    LEAST_REPLY_TOKENS,
    likely_tokens,
    most_tokens,
    prompt_room,
    window_tokens,
)
from bundlegate.llm.tools import clipped, tool_call
from bundlegate.measures.earlier_verdicts import as_told
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools, first_calls
from bundlegate.runner.job import Job
from bundlegate.runner.prompts import checker_examples, prompt, proposer_examples
from bundlegate.validator.pricing import LINE_NAMES

LISTED_COST_LINES = 40
OVERVIEW_CHARACTERS = 1_600
# A rejected proposal with its reasons, or the proposal that the checker is shown.
PROPOSAL_TOKENS = 700
FORMULA_TOKENS = 500  # the same, where the proposal is one line's formula
# Navigating costs more than reading a bundle this small, whatever the budget.
SMALL_BUNDLE_TOKENS = 4_000
# A longer concept is not repeated beside its task, since it would be paid for twice.
REPEATED_CHARACTERS = 2_400


class _Source(NamedTuple):
    path: str
    text: str


@dataclass(frozen=True)
class PromptBuilder:
    job: Job
    profile: Profile
    window: Window
    whole: bool  # the prompts hold the whole bundle; otherwise the model reads it with tools

    @classmethod
    def of(cls, job: Job, profile: Profile, window: Window) -> Self:
        """Put the whole bundle in the prompts if it fits, and else give tools to read it with."""
        if job.reading.tokens <= min(window.tokens, max(job.caps.max_tokens, SMALL_BUNDLE_TOKENS)):
            whole = cls(job, profile, window, whole=True)
            if whole._fits():
                return whole
        return cls(job, profile, window, whole=False)

    def _fits(self) -> bool:
        """Say whether each prompt fits the window, and every first round fits the budget."""
        job = self.job
        requests = [self.first_request(approach) for approach in job.mandate.agenda]
        longest = max(requests, key=lambda request: len(request.text))
        fits_window = all(
            window_tokens(request) <= self._room_for(approach)
            for approach, request in zip(job.mandate.agenda, requests, strict=True)
        )
        spent_before_last_call = (2 * len(requests) - 1) * (
            likely_tokens(longest) + PROPOSAL_TOKENS
        )
        fits_budget = spent_before_last_call + most_tokens(longest) <= job.caps.max_tokens
        return fits_window and (fits_budget or job.reading.tokens <= SMALL_BUNDLE_TOKENS)

    def _room_for(self, approach: Approach) -> int:
        """The tokens that a first prompt may fill, so that later rounds and replies fit too."""
        if self._only_code(approach):
            return self.window.tokens - FORMULA_TOKENS - LEAST_REPLY_TOKENS
        return prompt_room(self.profile, self.window) - PROPOSAL_TOKENS

    @property
    def bundle(self) -> ReadableBundle:
        return self.job.readable_bundle

    @cached_property
    def reader(self) -> ReadingTools:
        return ReadingTools([self.bundle], self.window, self.job.search_index)

    @property
    def lists_every_line(self) -> bool:
        return len(self.bundle.cost_lines) <= LISTED_COST_LINES

    def needs_more_lines(self, approach: Approach) -> bool:
        """Whether the proposer needs a tool to find cost lines that its prompt leaves out."""
        return (
            not self.lists_every_line and not 0 < len(approach.affected_codes) <= LISTED_COST_LINES
        )

    def announce(self, servers: Sequence[McpServer] = (), scripted: bool = False) -> Announcement:
        plan = model_plan(self.profile, self.window, self.job.caps.max_tokens, not self.whole)
        contacts = () if scripted else self.profile.contacts()
        return self.job.announce((*contacts, *(server.contact for server in servers)), plan)

    def for_proposer(self, approach: Approach, attempts: Sequence[Attempt] = ()) -> Prompt:
        baseline = self.job.artefact.baseline
        share = baseline.max_saving_share if baseline else DEFAULT_SAVING_SHARE
        is_one_line = self._only_code(approach) is not None
        asked = prompt(
            "line-proposer" if is_one_line else "proposer",
            **self._about(approach),
            ceiling=format_number(share * 100),
            period="in all" if baseline and baseline.period == "total" else "in a year",
            line=self._line_in_words(approach),
            source=self._best_source(approach),
            attempts=attempts,
            last_proposal=attempts and _last_answer(attempts[-1], is_one_line),
            declining=UNKNOWN if is_one_line else "unsupported",
        )
        return asked._replace(examples=proposer_examples() if is_one_line else ())

    def for_checker(self, approach: Approach, attempts: Sequence[Attempt]) -> Prompt:
        """The prompt for reviewing the last attempt, with the checker's earlier objections."""
        attempt, is_one_line = attempts[-1], self._only_code(approach) is not None
        asked = prompt(
            "checker",
            **self._about(approach),
            line="",
            source=None,
            sources=self._sources_of(attempt, in_full=is_one_line),
            proposal=attempt.proposal,
            formula=_formula_to_review(attempt),
            doubts=attempt.judgement.doubts,
            objections=[a.checker_reason for a in attempts if a.checker_verdict == "reject"],
        )
        return asked._replace(examples=checker_examples() if is_one_line else ())

    def for_objection(self, review: Prompt) -> Prompt:
        return prompt("objection", **self._stable, review=review.task)

    def draft_type(self, approach: Approach) -> type[Draft]:
        if self._only_code(approach):
            return OneLineDraft
        return Draft if self.job.anchored else UnanchoredDraft

    def choices(self, approach: Approach, files_read: Collection[str] = ()) -> Choices:
        """The cost codes and files that the proposer's schema lets it name."""
        files = list(self.bundle.concepts if self.whole else files_read)
        # The same codes for every approach where they fit, since the schema is cached too.
        codes = (
            self.bundle.cost_lines if fits_enum(self.bundle.cost_lines) else approach.affected_codes
        )
        return {"code": codes, "citations": files}

    def first_calls(self, approach: Approach) -> list[Call]:
        """The lookups that are made for a small model, of what its prompt leaves out."""
        calls = [tool_call("find_cost_lines")] if self.needs_more_lines(approach) else []
        if not self.whole:
            calls += first_calls(self._words_of(approach), self._cited_by(approach))
        return calls

    def first_request(self, approach: Approach) -> Request:
        schema = strict_schema(
            self.draft_type(approach), self.choices(approach), bool(self.profile.bounded_schemas)
        )
        return Request("proposer", self.for_proposer(approach).messages(), schema=schema)

    def _only_code(self, approach: Approach) -> str | None:
        """The approach's cost code, if it has one line and that line's unit is known."""
        match approach.affected_codes:
            case [code] if code in self.bundle.cost_lines and self.bundle.cost_lines[code].unit:
                return code
        return None

    def _sources_of(self, attempt: Attempt, in_full: bool) -> list[str]:
        """The paragraphs that hold the figures if they are short, and else each figure's quote."""
        places = [it for it in _places_of(attempt, most=1) if not it.code]
        if in_full and all(it.source in self.bundle.concepts for it in places):
            paragraphs = list(dict.fromkeys(map(self._paragraph_at, places)))
            if 0 < sum(map(len, paragraphs)) <= REPEATED_CHARACTERS:
                return paragraphs
        return list(dict.fromkeys(f"{p.quote} ({p.source})" for p in _places_of(attempt, most=3)))

    def _paragraph_at(self, place: Place) -> str:
        lines = self.bundle.body(place.source).split("\n")
        at = place.line - self.bundle.concepts[place.source].body_line
        above = list(takewhile(str.strip, reversed(lines[:at])))
        return "\n".join([*reversed(above), *takewhile(str.strip, lines[at:])])

    def _line_in_words(self, approach: Approach) -> str:
        """Without its figures, since a small model that sees them here multiplies by them."""
        if (code := self._only_code(approach)) is None:
            return ""
        line = self.bundle.cost_lines[code]
        return f"{clipped(line.description or code, 120)}, in {clipped(line.unit or '', 20)}"

    def _best_source(self, approach: Approach) -> _Source | None:
        """The concept that the approach cites first, or else the one that search ranks first."""
        if not self.whole or approach.id == OWN_PROPOSAL:
            return None
        paths = self._cited_by(approach) or [
            path for _, path in self.job.search_index.ranked(self._words_of(approach))
        ]
        if not paths or len(body := self.bundle.body(paths[0]).strip()) > REPEATED_CHARACTERS:
            return None
        mark = not_current_mark(self.bundle.concepts[paths[0]], self.job.as_of)
        return _Source(paths[0], f"{mark} {body}".lstrip())

    def _cited_by(self, approach: Approach) -> list[str]:
        return [path for path in approach.citations if path in self.bundle.concepts]

    def _words_of(self, approach: Approach) -> str:
        if approach.id == OWN_PROPOSAL:
            return self.job.mandate.objective
        return f"{approach.label} {approach.description}".strip()

    def _about(self, approach: Approach) -> dict[str, Any]:
        own = () if self.lists_every_line else approach.affected_codes[:LISTED_COST_LINES]
        return {
            **self._stable,
            "approach": approach,
            "is_one_line": self._only_code(approach) is not None,
            "is_own": approach.id == OWN_PROPOSAL,
            "verdicts": list(map(as_told, self.job.prior_verdicts.get(approach.id, ()))),
            "own_lines": [self.bundle.cost_line(c) for c in own if c in self.bundle.cost_lines],
        }

    def _outline(self) -> str:
        """What stands in for a large bundle. A menu lists no folders, so it needs no overview."""
        if self.profile.small_model:
            return self.reader.list_bundles().text
        return self.reader.overview(OVERVIEW_CHARACTERS)

    @cached_property
    def _stable(self) -> dict[str, Any]:
        job, bundle = self.job, self.bundle
        return {
            "job": job,
            "bundle": bundle.context if self.whole else self._outline(),
            "files": bundle.concepts if self.whole else {},
            "lines": list(
                map(bundle.cost_line, bundle.cost_lines if self.lists_every_line else ())
            ),
            "line_count": len(bundle.cost_lines),
        }


def model_plan(
    profile: Profile,
    window: Window,
    max_tokens: int,
    navigates: bool,
    roles: tuple[Role, ...] = RUN_ROLES,
) -> ModelPlan:
    """Describe the models, their window and the most that they can cost, for an announcement."""
    return ModelPlan(
        profile=profile.name,
        models={role: profile.model_of(role) for role in roles},
        window=window.tokens,
        window_source=window.source,
        navigates=navigates,
        most_cost=profile.prices and profile.prices.most_for(max_tokens),
        currency=profile.prices and profile.prices.currency,
    )


def _places_of(attempt: Attempt, most: int) -> list[Place]:
    trace = attempt.judgement.trace
    return [place for given in (trace.inputs if trace else ()) for place in given.places[:most]]


def _formula_to_review(attempt: Attempt) -> str:
    """As it was written, if it can be read alone: a small model mistrusts added conversions,
    and takes `unit_cost` for what the measure costs."""
    proposal, trace = attempt.proposal, attempt.judgement.trace
    match proposal.calculation:
        case Calculation(expression=str(written), inputs=inputs) if len(proposal.codes) == 1:
            if all(each.source == BASELINE and each.name in LINE_NAMES for each in inputs):
                return written.removesuffix(" * unit_cost")
    return trace.formula if trace else ""


def _last_answer(attempt: Attempt, is_one_line: bool) -> str:
    calculation = attempt.proposal.calculation
    formula = calculation.expression if calculation and is_one_line else None
    return formula or attempt.proposal.model_dump_json(exclude_defaults=True)
