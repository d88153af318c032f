"""missing-index and unreachable."""

from collections.abc import Iterator

from bundlegate.compiler.load.reach import reach
from bundlegate.compiler.rules.near_match import NearMatches
from bundlegate.formats.bundle import INDEX, Bundle
from bundlegate.formats.findings import Fault


def check_reachability(bundle: Bundle, near: NearMatches) -> Iterator[Fault]:
    if INDEX not in bundle.documents:
        if INDEX not in bundle.refused:
            message = f"The bundle has no {INDEX}, so a run would read none of it."
            hint = "Create one that links the concepts."
            if misnamed := [path for path in bundle.files if path.lower() == INDEX]:
                hint = f"Rename {misnamed[0]} to {INDEX}; letter case counts."
            yield Fault("missing-index", INDEX, 1, 1, message, hint)
        return
    if len(bundle.reading_order) == len(bundle.concepts):
        return
    # What only a mistyped link or an unreadable file cuts off is reported there, and once.
    walk = reach(bundle.documents, repair=near.likely)
    if any(page.is_unreadable and not page.size for page in walk):
        return
    reached = {page.path for page in walk}
    message = f"No chain of links from {INDEX} leads here, so no run reads this concept."
    hint = "Link it from an index or from a concept that is reached."
    for path in bundle.concepts:
        if path not in reached:
            yield Fault("unreachable", path, 1, 1, message, hint)
