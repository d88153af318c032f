"""Finds changes to the concepts that a model reads, and to the verdicts that steer it."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from bundlegate.base.phrases import format_whole, join_names
from bundlegate.base.text import estimate_tokens
from bundlegate.compiler.diff.files import field_edits
from bundlegate.compiler.load.bundle import read_body, read_content
from bundlegate.formats.bundle import INDEX, Bundle, Document, Trust, VerdictFields
from bundlegate.formats.context import join_context, section_size
from bundlegate.formats.diff import Change

_TRUST_RANK = {tier: rank for rank, tier in enumerate(get_args(Trust))}
# By these a run chooses a concept, relies on it and cites it.
_WEIGHED_BY_RUNS = ("dimension", "adjudication", "status", "superseded_by", "stale_after", "ref")
_NOT_IN_STATE = [
    name for name in VerdictFields._fields if name not in ("decision", "realization_rate")
]


class _Verdict(NamedTuple):
    state: str  # in words
    is_reached: bool
    fields: VerdictFields | None
    content: bytes  # which shows any edit at all

    def __str__(self) -> str:
        return self.state + ("" if self.is_reached else " (unreachable)")


def context_changes(old: Bundle, new: Bundle) -> Iterator[Change]:
    before, after = _context(old), _context(new)
    moved_to = _moves(old, new)
    moved_from = {target: source for source, target in moved_to.items()}
    changes = []
    for path in (path for path in before if path not in after):
        why = f"it moved to {moved_to[path]}" if path in moved_to else _why_absent(path, new)
        changes.append(Change("context-left", path, f"{path} left the context: {why}"))
    for path in after:
        if path not in before:
            source = moved_from.get(path)
            why = f"it moved from {source}" if source else _why_absent(path, old, was=True)
            changes.append(Change("context-entered", path, f"{path} entered the context: {why}"))
        elif before[path] is not after[path] and _as_read(old, path) != _as_read(new, path):
            changes.append(Change("context-edited", path, f"{path} was edited"))
    if [path for path in before if path in after] != [path for path in after if path in before]:
        changes.append(Change("context-order", "", "the concepts are read in another order"))
    if changes:
        yield from changes
        size = sum(_size(new, each) for each in after.values())
        gained = sum(_size(new, d) for path, d in after.items() if before.get(path) is not d)
        lost = sum(_size(old, d) for path, d in before.items() if after.get(path) is not d)
        sizes = estimate_tokens(size - gained + lost), estimate_tokens(size)
        counts = [len(side.keys() - {INDEX}) for side in (before, after)]
        message = f"context: {counts[0]} → {counts[1]} concepts,"
        message += f" about {format_whole(sizes[0])} → {format_whole(sizes[1])} tokens"
        yield Change("context-size", "", message, str(sizes[0]), str(sizes[1]))
    for path in after:
        if path in before and before[path] is not after[path] and path != INDEX:
            yield from _field_changes(before[path], after[path])


def verdict_changes(old: Bundle | None, new: Bundle | None) -> Iterator[Change]:
    before, after = _verdicts(old), _verdicts(new)
    for path in sorted(before.keys() | after.keys()):
        was, now = before.get(path), after.get(path)
        if was == now:
            continue
        if was and now:
            what = _verdict_edit(was, now)
        else:
            what = f"was {'removed' if was else 'added'}: {was or now}"
        states = (str(was) if was else None, str(now) if now else None)
        yield Change("verdict", path, f"the verdict {path} {what}", *states, True)


def _verdict_edit(old: _Verdict, new: _Verdict) -> str:
    if old.content == new.content:
        reach = (
            "now linked, so runs use it"
            if new.is_reached
            else "no longer linked, so no run uses it"
        )
        return f"is {reach}: {new.state}"
    what = f"was edited, and is still {new}" if str(old) == str(new) else f"changed: {old} → {new}"
    if (
        old.fields
        and new.fields
        and (edits := join_names(field_edits(old.fields, new.fields, _NOT_IN_STATE)))
    ):
        what += f"; {edits}"
    return what


def _context(bundle: Bundle) -> dict[str, Document]:
    pages = (bundle.documents.get(path) for path in (INDEX, *bundle.reading_order))
    return {page.path: page for page in pages if page and not page.is_verdict}


def _moves(old: Bundle, new: Bundle) -> dict[str, str]:
    """Map each file that is gone to the new file that has exactly its text."""
    added = {d.checksum: path for path, d in new.documents.items() if path not in old.documents}
    return {
        path: added.pop(document.checksum)
        for path, document in old.documents.items()
        if path not in new.documents and document.checksum in added and not new.is_excluded(path)
    }


def _why_absent(path: str, bundle: Bundle, was: bool = False) -> str:
    document = bundle.documents.get(path)
    if bundle.is_excluded(path):
        return "the settings excluded it" if was else "the settings exclude it"
    if document is None:
        return "it is new" if was else "it was deleted or moved"
    if document.is_verdict or not document.is_concept:
        return f"it {'was' if was else 'is'} {'a verdict' if document.is_verdict else 'no concept'}"
    return "a link now leads to it" if was else "no link leads to it any more"


def _as_read(bundle: Bundle, path: str) -> tuple[str, ...]:
    document, body = bundle.documents[path], read_body(bundle, path)
    return (body,) if path == INDEX else (document.frontmatter.type, document.title, body)


def _size(bundle: Bundle, document: Document) -> int:
    """The bytes that a page adds to the context."""
    if document.path == INDEX:
        return len(join_context(read_body(bundle, INDEX), ()).encode())
    return section_size(document)


def _field_changes(old: Document, new: Document) -> Iterator[Change]:
    path, before, after = new.path, old.frontmatter, new.frontmatter
    if after.trust != before.trust:
        rose = _TRUST_RANK[after.trust] > _TRUST_RANK[before.trust]  # anyone can type `verified`
        message = f"{path} {'rose' if rose else 'fell'} from {before.trust} to {after.trust}"
        yield Change("trust", path, message, before.trust, after.trust, rose)
    if before.description != after.description:
        yield Change("context-edited", path, f"{path}: its description was edited")
    for field in _WEIGHED_BY_RUNS:
        if (was := getattr(before, field)) != (now := getattr(after, field)):
            message = f"{path}: {field} {was or 'none'} → {now or 'none'}"
            yield Change("context-edited", path, message, was, now)


def _verdicts(bundle: Bundle | None) -> dict[str, _Verdict]:
    if bundle is None:
        return {}
    reached, verdicts = set(bundle.reading_order), {}
    for path in bundle.concepts:
        if bundle.documents[path].is_verdict:
            fields = bundle.documents[path].frontmatter.verdict
            state: str = fields.decision if fields else "invalid"
            if fields and fields.realization_rate:
                state += f" at rate {fields.realization_rate}"
            verdicts[path] = _Verdict(state, path in reached, fields, read_content(bundle, path))
    return verdicts
