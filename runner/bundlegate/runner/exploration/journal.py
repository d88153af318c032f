"""An exploration's one record in the outbox, which starts as its announcement."""

from collections.abc import Sequence
from itertools import count

from bundlegate.formats.announcement import Caps, Reading
from bundlegate.formats.errors import Refusal
from bundlegate.formats.exploration import Exploration, Undertaking
from bundlegate.formats.outbox import Mode
from bundlegate.formats.profile import Role
from bundlegate.formats.writing import write_text
from bundlegate.runner.briefing import model_plan
from bundlegate.runner.models.client import Models
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.reading.shelf import Shelf

KIND = "exploration"
ROLES: tuple[Role, ...] = ("manager", "navigator", "hypothesiser", "checker")


def undertaking(
    question: str, shelves: Sequence[Shelf], models: Models, caps: Caps, max_approaches: int
) -> Undertaking:
    profile, dimension = models.profile, shelves[0].dimension
    return Undertaking(
        question=question,
        reads=tuple(Reading.of(shelf.artefact, shelf.dimension) for shelf in shelves),
        dimension=dimension.dimension if dimension else None,
        model=model_plan(profile, models.window, caps.max_tokens, navigates=True, roles=ROLES),
        max_rounds=caps.max_rounds,
        max_tokens=caps.max_tokens,
        max_approaches=max_approaches,
        contacts=() if models.mode == "scripted" else profile.contacts(ROLES),
    )


def start(
    outbox: Outbox, run_id: str | None, announcement: Undertaking, mode: Mode, started_at: str
) -> Exploration:
    """Claim the id, or the first free `explore-NNN`, by writing the record as it stands."""
    for name in [run_id] if run_id else (f"explore-{number:03}" for number in count(1)):
        record = Exploration(
            run_id=name, started_at=started_at, mode=mode, announcement=announcement
        )
        try:
            write_text(outbox.path(name, KIND), record.to_json(), replace=False)
        except FileExistsError:
            if not outbox.folder.is_dir():
                raise Refusal(f"the outbox {outbox.folder} is not a folder") from None
        else:
            return record
    raise Refusal(f"run id '{run_id}' is taken in {outbox.folder}, and is never overwritten")


def keep(outbox: Outbox, record: Exploration) -> None:
    write_text(outbox.path(record.run_id, KIND), record.to_json())
