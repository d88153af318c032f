"""`Workspace`: a folder of bundles with its settings, and all that can be done with it.

Each method imports the module that does the work, so that a command loads only what it uses.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from bundlegate.app.events import Listener
from bundlegate.app.workspace_base import AnyPath, WorkspaceBase
from bundlegate.base.errors import Refusal, UsageError

if TYPE_CHECKING:
    from bundlegate.app.build import BuildReport
    from bundlegate.app.fix import FixReport
    from bundlegate.app.portfolio import PortfolioReport
    from bundlegate.app.results import RecordedResult
    from bundlegate.app.run_plan import RunPlan
    from bundlegate.app.scope import Scope
    from bundlegate.app.verdicts import GivenVerdict
    from bundlegate.authoring.prices.sheet_options import SheetOptions
    from bundlegate.authoring.promotion import Promotion
    from bundlegate.authoring.review import Review
    from bundlegate.base.amounts import TypedAmount
    from bundlegate.formats.derivation import WrittenBaseline
    from bundlegate.formats.diff import Diff
    from bundlegate.formats.exploration import Exploration
    from bundlegate.formats.ingestion import IngestReport
    from bundlegate.formats.manifest import Manifest
    from bundlegate.formats.proposal import Judgement, Proposal
    from bundlegate.formats.reports import GateReport, LintReport
    from bundlegate.formats.score import Score
    from bundlegate.formats.standing import Standings


class Workspace(WorkspaceBase):
    """A folder of bundles with its settings and ledger. Relative paths start from `root`."""

    @classmethod
    def open(
        cls,
        root: AnyPath = ".",
        *,
        outbox: AnyPath | None = None,
        inbox: AnyPath | None = None,
        use_cache: bool = True,
        environment: Mapping[str, str] = os.environ,
        on_event: Listener = lambda _: None,
    ) -> Self:
        """Open the folder that holds `bundles/` and any `bundlegate.toml`."""
        if not os.path.isdir(root):
            raise Refusal(f"{root} is not a folder")
        return cls(
            Path(root).resolve(),
            outbox=outbox,
            inbox=inbox,
            use_cache=use_cache,
            environment=environment,
            on_event=on_event,
        )

    def lint(self, *paths: AnyPath, strict: bool = False) -> LintReport:
        """Check the bundles and context sets that the paths mean, or all that are configured."""
        from bundlegate.app.lint import lint_paths

        return lint_paths(self, self.paths(*paths), self.cache).made_strict(strict)

    def fix(self, *paths: AnyPath, strict: bool = False) -> FixReport:
        """Make the repairs that are certain, and check again."""
        from bundlegate.app.fix import fix

        return fix(self, self.paths(*paths), strict)

    def validate(
        self,
        proposal: Proposal | Mapping[str, Any] | AnyPath,
        bundle: AnyPath,
        *,
        dimension: AnyPath | None = None,
        allow_unanchored: bool = False,
    ) -> Judgement:
        """Judge one proposal against a bundle or an artefact, with the validator alone."""
        from bundlegate.app.validate import validate

        return validate(self, proposal, bundle, dimension, allow_unanchored).judgement

    def build(self, out: AnyPath = "build", *paths: AnyPath, site: bool = True) -> BuildReport:
        """Write the frozen artefacts and the site into `out`."""
        from bundlegate.app.build import build

        return build(self, self.path(out), self.paths(*paths), site)

    def gate(
        self,
        *paths: AnyPath,
        base: str | None = None,
        strict: bool = False,
        out: AnyPath = "build",
        site: bool = True,
        settle: bool = True,
        scope: Scope | None = None,
    ) -> GateReport:
        """Lint, freeze, settle each mandate's stated figures, and write the comment and site."""
        from bundlegate.app.gate import gate

        return gate(self, self.paths(*paths), base, strict, self.path(out), site, settle, scope)

    def diff(
        self, old: AnyPath, new: AnyPath | None = None, *, mandate: AnyPath | None = None
    ) -> Diff:
        """Say what changed between two folders, artefacts or git revisions."""
        from bundlegate.app.diff import diff

        return diff(self, os.fspath(old), None if new is None else os.fspath(new), mandate)

    def plan(
        self,
        *bundles: AnyPath,
        project_id: str | None = None,
        context: AnyPath | None = None,
        every_project: bool = False,
        mandate: AnyPath | None = None,
        from_mandate: bool = False,
        profile: str | None = None,
        base_url: str | None = None,
        model: str | None = None,
        scripted_replies: AnyPath | None = None,
        mcp_config: AnyPath | None = None,
        max_rounds: int | None = None,
        max_tokens: int | None = None,
        top_k: int | None = None,
        run_id: str | None = None,
        resume: bool = False,
        dimension: AnyPath | None = None,
        allow_unanchored: bool = False,
        derive_baseline: bool = False,
        goals: AnyPath | None = None,
    ) -> RunPlan:
        """Prepare a run. Nothing is written, contacted or spent until the plan is run."""
        from bundlegate.app.profiles import ModelChoice, caps_of
        from bundlegate.app.run_plan import plan_run
        from bundlegate.app.run_target import Selection

        selection = Selection(
            bundles=self.paths(*bundles),
            project_id=project_id,
            context=self.optional_path(context),
            every_project=every_project,
            mandate=self.optional_path(mandate),
            allow_unanchored=allow_unanchored,
            derive_baseline=derive_baseline,
        )
        choice = ModelChoice(profile, base_url, model, scripted_replies, mcp_config)
        choice.refuse_unused(from_mandate)
        return plan_run(
            self,
            selection,
            None if from_mandate else choice,
            caps_of(self.settings, max_rounds=max_rounds, max_tokens=max_tokens, top_k=top_k),
            run_id=run_id,
            resume=resume,
            dimension=dimension,
            goals=goals,
        )

    def explore(
        self,
        question: str,
        *bundles: AnyPath,
        profile: str | None = None,
        base_url: str | None = None,
        model: str | None = None,
        scripted_replies: AnyPath | None = None,
        config: AnyPath | None = None,
        max_rounds: int | None = None,
        max_tokens: int | None = None,
        run_id: str | None = None,
        dimension: AnyPath | None = None,
    ) -> Exploration:
        """Turn a question about bundles into a mandate, which the returned record holds."""
        from bundlegate.app.explore import explore, open_bundles
        from bundlegate.app.profiles import ModelChoice

        if not (question.strip() and bundles):
            raise UsageError("explore needs a question and at least one bundle")
        return explore(
            self,
            question,
            open_bundles(self, self.paths(*bundles), dimension),
            ModelChoice(profile, base_url, model, scripted_replies),
            config_file=self.optional_path(config),
            max_rounds=max_rounds,
            max_tokens=max_tokens,
            run_id=run_id,
            review_plan=None,
        )

    def score(
        self,
        context: AnyPath,
        *,
        run_id: str | None = None,
        profile: str | None = None,
        base_url: str | None = None,
        model: str | None = None,
        scripted_replies: AnyPath | None = None,
        max_tokens: int | None = None,
        dimension: AnyPath | None = None,
    ) -> Score:
        """Hold a context set's run, by default its latest, against its answer key."""
        from bundlegate.app.profiles import ModelChoice
        from bundlegate.app.score import Scorer

        scorer = Scorer(self, context, None, dimension, max_tokens)
        return scorer.score_run(run_id, ModelChoice(profile, base_url, model, scripted_replies))

    def verify(self, artefact: AnyPath) -> Manifest:
        """Check that an artefact is intact, and give its manifest."""
        from bundlegate.formats.artefact import open_artefact

        with self.step(f"Verifying {artefact}"):
            return open_artefact(self.path(artefact)).manifest

    def baseline(
        self,
        source: AnyPath,
        project_id: str,
        out: AnyPath | None = None,
        *,
        options: SheetOptions | None = None,
        replace: bool = False,
    ) -> WrittenBaseline:
        """Derive a cost baseline from a price sheet or a bundle's tables, and write it."""
        from bundlegate.app.baseline import write_baseline
        from bundlegate.authoring.prices.sheet_options import SheetOptions

        target, options = self.optional_path(out), options or SheetOptions()
        return write_baseline(self, self.path(source), project_id, target, options, replace)

    def portfolio(
        self,
        *paths: AnyPath,
        goals: AnyPath | None = None,
        budget: TypedAmount | None = None,
        currency: str | None = None,
        include_unreviewed: bool = False,
        out: AnyPath | None = None,
    ) -> PortfolioReport:
        """Work out where every measure stands and what to fund. Only `out` is written."""
        from bundlegate.app.funding import FundingChoice
        from bundlegate.app.portfolio import portfolio

        choice = FundingChoice(budget, currency, include_unreviewed)
        goals_file, workbook = self.optional_path(goals), self.optional_path(out)
        return portfolio(self, self.paths(*paths), goals_file, choice, workbook)

    def record_result(
        self,
        *verdict_ids: str,
        by: str,
        reason: str = "",
        saving: TypedAmount | None = None,
        readings: AnyPath | None = None,
        installed: str | None = None,
        temperatures: AnyPath | None = None,
        decimal_mark: str | None = None,
    ) -> RecordedResult:
        """Record what measures really saved: a stated `saving`, or what `readings` show."""
        from bundlegate.app.results import record_result, saving_or_meter

        files = self.optional_path(readings), self.optional_path(temperatures)
        outcome = saving_or_meter(saving, *files, installed, decimal_mark)
        return record_result(self, verdict_ids, outcome, by, reason)

    def pending(self, *paths: AnyPath) -> Standings:
        """Give the standings, whose `pending` lists the measures that wait for a verdict."""
        from bundlegate.app.verdicts import pending

        return pending(self, self.paths(*paths))

    def give_verdict(
        self,
        verdict_id: str,
        decision: Literal["approve", "adjust", "reject"],
        *,
        by: str,
        reason: str,
        rate: str | float = "",
        overrule: bool = False,
    ) -> GivenVerdict:
        """Record an expert's `approve`, `adjust` or `reject` in the inbox."""
        from bundlegate.app.verdicts import give

        if decision not in ("approve", "adjust", "reject"):
            raise UsageError(f"the decision is 'approve', 'adjust' or 'reject', not {decision!r}")
        return give(self, verdict_id, decision, by, reason, str(rate), overrule)

    def promote(self, verdict_id: str, bundle: AnyPath | None = None) -> Promotion:
        """Write an approved verdict into its bundle, as a concept."""
        from bundlegate.app.verdicts import promote

        return promote(self, verdict_id, self.optional_path(bundle))

    def ingest(self, *paths: AnyPath, into: AnyPath) -> IngestReport:
        """Turn files and folders of documents into concepts in a bundle."""
        from bundlegate.app.ingest import ingest

        return ingest(self, self.paths(*paths), self.path(into))

    def ingest_manifest(
        self,
        file: AnyPath,
        *,
        into: AnyPath,
        allow_network: bool = False,
        allow_commands: bool = False,
    ) -> IngestReport:
        """Fetch a manifest's extractions, and write each as a concept in a bundle."""
        from bundlegate.app.ingest import ingest_manifest

        return ingest_manifest(
            self, self.path(file), self.path(into), allow_network, allow_commands
        )

    def review(self, *paths: AnyPath, by: str) -> list[Review]:
        """Mark concepts as checked by a person, so that they count as evidence."""
        from bundlegate.app.review import review

        return review(self, self.paths(*paths), by)
