"""Builds the proposer's and the checker's prompts for a job."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from bundlegate.base.phrases import format_number
from bundlegate.formats.announcement import Announcement, ModelPlan
from bundlegate.formats.costs import DEFAULT_SAVING_SHARE
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach
from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import RUN_ROLES, Profile, Role
from bundlegate.formats.proposal import Proposal
from bundlegate.formats.replies import Draft, UnanchoredDraft
from bundlegate.formats.work import Attempt
from bundlegate.llm.chat import Request, Window
from bundlegate.llm.prompts import Prompt
from bundlegate.llm.schema import Choices, fits_enum, strict_schema
from bundlegate.llm.tokens import likely_tokens, most_tokens, prompt_room, window_tokens
from bundlegate.measures.earlier_verdicts import as_told
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.runner.job import Job
from bundlegate.runner.prompts import prompt

LISTED_COST_LINES = 40
OVERVIEW_CHARACTERS = 1_600
# A rejected proposal with its reasons, or the proposal that the checker is shown.
PROPOSAL_TOKENS = 700
# Navigating costs more than reading a bundle this small, whatever the budget.
SMALL_BUNDLE_TOKENS = 4_000


@dataclass(frozen=True)
class PromptBuilder:
    job: Job
    profile: Profile
    window: Window
    whole: bool  # the prompts hold the whole bundle; otherwise the model reads it with tools

    @classmethod
    def of(cls, job: Job, profile: Profile, window: Window) -> Self:
        """Decide whether the prompts hold the whole bundle.

        They do if each fits the window, and a first round of every approach fits the budget.
        """
        whole = cls(job, profile, window, whole=True)
        if job.reading.tokens > min(window.tokens, max(job.caps.max_tokens, SMALL_BUNDLE_TOKENS)):
            return replace(whole, whole=False)
        requests = [whole.first_request(approach) for approach in job.mandate.agenda]
        longest = max(requests, key=lambda request: len(request.text))
        fits_window = window_tokens(longest) + PROPOSAL_TOKENS <= prompt_room(profile, window)
        spent_before_last_call = (2 * len(requests) - 1) * (
            likely_tokens(longest) + PROPOSAL_TOKENS
        )
        fits_budget = spent_before_last_call + most_tokens(longest) <= job.caps.max_tokens
        is_small = job.reading.tokens <= SMALL_BUNDLE_TOKENS
        return whole if fits_window and (fits_budget or is_small) else replace(whole, whole=False)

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
        return prompt(
            "proposer",
            **self._about(approach),
            ceiling=format_number(share * 100),
            attempts=attempts,
            last_proposal=attempts and _as_shown(attempts[-1].proposal),
        )

    def for_checker(self, approach: Approach, attempts: Sequence[Attempt]) -> Prompt:
        """The prompt for reviewing the last attempt, with the checker's earlier objections."""
        return prompt(
            "checker",
            **self._about(approach),
            proposal=_as_shown(attempts[-1].proposal),
            trace=attempts[-1].judgement.trace,
            doubts=attempts[-1].judgement.doubts,
            objections=[a.checker_reason for a in attempts if a.checker_verdict == "reject"],
        )

    @property
    def draft_type(self) -> type[Draft]:
        return Draft if self.job.anchored else UnanchoredDraft

    def choices(self, approach: Approach, files_read: Collection[str] = ()) -> Choices:
        """The cost codes and files that the proposer's schema lets it name."""
        files = list(self.bundle.concepts if self.whole else files_read)
        # The same codes for every approach where they fit, since the schema is cached too.
        codes = (
            self.bundle.cost_lines if fits_enum(self.bundle.cost_lines) else approach.affected_codes
        )
        return {"code": codes, "citations": files}

    def first_request(self, approach: Approach) -> Request:
        schema = strict_schema(
            self.draft_type, self.choices(approach), bool(self.profile.bounded_schemas)
        )
        return Request("proposer", self.for_proposer(approach).messages(), schema=schema)

    def _about(self, approach: Approach) -> dict[str, Any]:
        own = () if self.lists_every_line else approach.affected_codes[:LISTED_COST_LINES]
        return {
            **self._stable,
            "approach": approach,
            "is_own": approach.id == OWN_PROPOSAL,
            "verdicts": list(map(as_told, self.job.prior_verdicts.get(approach.id, ()))),
            "own_lines": [self.bundle.cost_line(c) for c in own if c in self.bundle.cost_lines],
        }

    @cached_property
    def _stable(self) -> dict[str, Any]:
        job, bundle = self.job, self.bundle
        return {
            "job": job,
            "bundle": bundle.context if self.whole else self.reader.overview(OVERVIEW_CHARACTERS),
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


def _as_shown(proposal: Proposal) -> str:
    return proposal.model_dump_json(exclude_defaults=True)
