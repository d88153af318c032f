"""bundlegate as a library. docs/api.md describes it; every other module may change freely."""

from importlib import import_module
from typing import TYPE_CHECKING

from bundlegate.app.events import (
    Announced,
    Event,
    ModelProgress,
    Notice,
    PortfolioPlanned,
    StepEnded,
    StepStarted,
)
from bundlegate.app.workspace import Workspace
from bundlegate.base.errors import Failure, Refusal, ServiceFailure, UsageError
from bundlegate.formats.findings import Finding
from bundlegate.formats.reports import GateReport, LintReport

if TYPE_CHECKING:
    from bundlegate.app.build import BuildReport
    from bundlegate.app.portfolio import PortfolioReport
    from bundlegate.app.results import RecordedResult
    from bundlegate.app.run import RunResult
    from bundlegate.app.run_plan import RunPlan
    from bundlegate.authoring.prices.sheet_options import SheetOptions
    from bundlegate.formats.diff import Diff
    from bundlegate.formats.exploration import Exploration
    from bundlegate.formats.funding import FundingPlan
    from bundlegate.formats.manifest import Manifest
    from bundlegate.formats.proposal import Judgement, Proposal
    from bundlegate.formats.score import Score

__all__ = [
    "Announced",
    "BuildReport",
    "Diff",
    "Event",
    "Exploration",
    "Failure",
    "Finding",
    "FundingPlan",
    "GateReport",
    "Judgement",
    "LintReport",
    "Manifest",
    "ModelProgress",
    "Notice",
    "PortfolioPlanned",
    "PortfolioReport",
    "Proposal",
    "RecordedResult",
    "Refusal",
    "RunPlan",
    "RunResult",
    "Score",
    "ServiceFailure",
    "SheetOptions",
    "StepEnded",
    "StepStarted",
    "UsageError",
    "Workspace",
]

# These take longer to import than a small bundle takes to lint, so they load on first use.
_MODULE_OF = {
    "BuildReport": "app.build",
    "Diff": "formats.diff",
    "Exploration": "formats.exploration",
    "FundingPlan": "formats.funding",
    "Judgement": "formats.proposal",
    "Manifest": "formats.manifest",
    "PortfolioReport": "app.portfolio",
    "Proposal": "formats.proposal",
    "RecordedResult": "app.results",
    "RunPlan": "app.run_plan",
    "RunResult": "app.run",
    "Score": "formats.score",
    "SheetOptions": "authoring.prices.sheet_options",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"bundlegate.{_MODULE_OF[name]}"), name)
