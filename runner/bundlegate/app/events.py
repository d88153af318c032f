"""What a workspace tells its listener while it works."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bundlegate.formats.portfolio import Portfolio
    from bundlegate.report.terminal.runs import Announceable


class StepStarted(NamedTuple):
    """A piece of work that may take a while has begun, such as "Building the site"."""

    text: str


class StepEnded(NamedTuple):
    text: str


class ModelProgress(NamedTuple):
    """What a model is doing, or how an approach came out."""

    text: str


class Notice(NamedTuple):
    """Something that the user should know, and that stops nothing."""

    text: str


class PortfolioPlanned(NamedTuple):
    """Which bundles a run over several will take. It comes before their announcements."""

    portfolio: "Portfolio"


class Announced(NamedTuple):
    """What will be read, contacted and spent. If the listener raises, nothing is spent."""

    announcement: "Announceable"


Event = StepStarted | StepEnded | ModelProgress | Notice | PortfolioPlanned | Announced
Listener = Callable[[Event], None]
