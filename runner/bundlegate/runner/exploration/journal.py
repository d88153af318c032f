"""An exploration's one record in the outbox."""

from itertools import count

from bundlegate.formats.errors import Refusal
from bundlegate.formats.exploration import Exploration, Undertaking
from bundlegate.formats.outbox import Mode
from bundlegate.formats.writing import write_text
from bundlegate.runner.outbox import Outbox

KIND = "exploration"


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
