"""Changes to the reference bundles that a project's runs read."""

from collections.abc import Iterator

from bundlegate.base.phrases import join_names
from bundlegate.compiler.diff.concepts import context_changes
from bundlegate.formats.bundle import Bundle
from bundlegate.formats.diff import Change


def reference_changes(old: Bundle, new: Bundle) -> Iterator[Change]:
    for name in old.named_references | new.named_references:
        before, after = old.references.get(name), new.references.get(name)
        if name not in old.named_references:
            yield Change("reference", name, f"runs now also read the reference bundle {name}")
        elif name not in new.named_references:
            message = f"runs no longer read the reference bundle {name}, nor its requirements"
            yield Change("reference", name, message, needs_review=True)
        elif before and after:
            changes = [
                each for each in context_changes(before, after) if each.kind != "context-size"
            ]
            if changes:
                what = join_names(change.message for change in changes)
                needs_review = any(change.needs_review for change in changes)
                message = f"its reference bundle {name} changed: {what}"
                yield Change("reference", name, message, needs_review=needs_review)
