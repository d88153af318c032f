"""What an exploration announces before it starts."""

from collections.abc import Sequence

from bundlegate.formats.announcement import Caps
from bundlegate.formats.exploration import ExplorationAnnouncement
from bundlegate.formats.profile import Role
from bundlegate.llm.client import Models
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.runner.prompt_builder import model_plan

ROLES: tuple[Role, ...] = ("manager", "navigator", "hypothesiser", "checker")


def undertaking(
    question: str,
    bundles: Sequence[ReadableBundle],
    models: Models,
    caps: Caps,
    max_approaches: int,
) -> ExplorationAnnouncement:
    profile, dimension = models.profile, bundles[0].dimension
    return ExplorationAnnouncement(
        question=question,
        reads=tuple(bundle.reading for bundle in bundles),
        dimension=dimension.dimension if dimension else None,
        model=model_plan(profile, models.window, caps.max_tokens, navigates=True, roles=ROLES),
        max_rounds=caps.max_rounds,
        max_tokens=caps.max_tokens,
        max_approaches=max_approaches,
        contacts=() if models.mode == "scripted" else profile.contacts(ROLES),
    )
