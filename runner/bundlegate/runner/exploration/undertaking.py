"""What an exploration announces before it starts."""

from collections.abc import Sequence

from bundlegate.formats.announcement import Caps
from bundlegate.formats.exploration import Undertaking
from bundlegate.formats.profile import Role
from bundlegate.runner.briefing import model_plan
from bundlegate.runner.models.client import Models
from bundlegate.runner.reading.shelf import Shelf

ROLES: tuple[Role, ...] = ("manager", "navigator", "hypothesiser", "checker")


def undertaking(
    question: str, shelves: Sequence[Shelf], models: Models, caps: Caps, max_approaches: int
) -> Undertaking:
    profile, dimension = models.profile, shelves[0].dimension
    return Undertaking(
        question=question,
        reads=tuple(shelf.reading for shelf in shelves),
        dimension=dimension.dimension if dimension else None,
        model=model_plan(profile, models.window, caps.max_tokens, navigates=True, roles=ROLES),
        max_rounds=caps.max_rounds,
        max_tokens=caps.max_tokens,
        max_approaches=max_approaches,
        contacts=() if models.mode == "scripted" else profile.contacts(ROLES),
    )
