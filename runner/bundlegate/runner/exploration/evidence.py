"""What may count for or against a hypothesis, and what a model's finding is worth."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.formats.exploration import Discounted, Falsification, Hypothesis
from bundlegate.formats.manifest import Entry
from bundlegate.formats.phrases import counted
from bundlegate.runner.exploration.replies import Finding
from bundlegate.runner.models.tokens import MESSAGE_TOKENS, cautious_tokens
from bundlegate.runner.reading.library import Library
from bundlegate.runner.reading.pages import pages
from bundlegate.runner.reading.ranking import Ranking
from bundlegate.runner.reading.search import fields_of

PASSAGE_CHARACTERS = 1_500
SHORTEST_QUOTE = 10


class Passage(NamedTuple):
    path: str
    title: str
    text: str


def why_no_evidence(entry: Entry, now: datetime) -> str:
    """Empty for a concept that is adjudicated, has a current verification, and is in force."""
    lacks = {
        "is not adjudicated": entry.adjudication != "adjudicated",
        "has no verification as new as its content": entry.trust == "unverified",
        "is deprecated": entry.status == "deprecated",
        "is superseded": bool(entry.superseded_by),
        "is past its stale_after": entry.stale_at is not None and now.timestamp() >= entry.stale_at,
    }
    return " and ".join(lack for lack, applies in lacks.items() if applies)


class Evidence:
    def __init__(self, library: Library, now: datetime) -> None:
        self._why_not = {
            path: why_no_evidence(shelf.concepts[own_path], now)
            for path, (shelf, own_path) in library.files.items()
        }
        self._concepts = {
            path: fields_of(*library.files[path]) for path, why in self._why_not.items() if not why
        }
        self.passages = [
            Passage(path, fields.title, page)
            for path, fields in self._concepts.items()
            for page in pages(fields.body.strip(), PASSAGE_CHARACTERS)
        ]

    def bearing_on(self, hypothesis: Hypothesis, room: int) -> tuple[Passage, ...]:
        """All of it if there is room, else what matters most. In the bundle's order."""
        chosen = []
        for row in self._by_importance(hypothesis):
            room -= cautious_tokens("".join(self.passages[row])) + MESSAGE_TOKENS
            if room < 0:
                break
            chosen.append(row)
        return tuple(self.passages[row] for row in sorted(chosen))

    def _by_importance(self, hypothesis: Hypothesis) -> list[int]:
        """The best match of all, the best in each concept that it cites, and then the rest."""
        query = f"{hypothesis.label} {hypothesis.description} {' '.join(hypothesis.affected_codes)}"
        rows = [*self._ranking.rank(query).rows, *range(len(self.passages))]
        best_in = {self.passages[row].path: row for row in reversed(rows)}
        cited = (best_in[path] for path in hypothesis.citations if path in best_in)
        return list(dict.fromkeys([rows[0], *cited, *rows] if rows else []))

    def none_shown(self, hypothesis: Hypothesis) -> Falsification:
        if self.passages:
            return self.undecided(hypothesis, "the model's window has no room for evidence")
        reason = f"provenance absent in {', '.join(hypothesis.citations)}; items_seen=0"
        return self.undecided(hypothesis, reason)

    def undecided(
        self, hypothesis: Hypothesis, reason: str, shown: Sequence[Passage] = ()
    ) -> Falsification:
        whys = {path: self._why_not[path] for path in hypothesis.citations}
        return Falsification(
            outcome="undecided",
            reason=reason,
            items_seen=len({passage.path for passage in shown}),
            evidence_concepts=len(self._concepts),
            passages_seen=len(shown),
            evidence_passages=len(self.passages),
            discounted=tuple(Discounted(path=path, why=why) for path, why in whys.items() if why),
        )

    def weigh(
        self, hypothesis: Hypothesis, findings: Sequence[Finding], shown: Sequence[Passage]
    ) -> Falsification:
        """A decision must name evidence that was shown, and quote it."""
        own = {finding for finding in findings if finding.id.strip() == hypothesis.id}
        if len(own) != 1:
            why = f"the checker gave {counted(len(own), 'finding')} for it, where one is needed"
            return self.undecided(hypothesis, why, shown)
        [finding] = own
        reason = finding.reason.strip() or "the checker gave no reason"
        path, quote = normalize("NFC", finding.concept.strip()), _plain(finding.quote)
        text = _plain("".join(passage.text for passage in shown if passage.path == path))
        said = f"the checker said {finding.outcome} ({reason}), but"
        if finding.outcome == "undecided":
            return self.undecided(hypothesis, reason, shown)
        if not any(passage.path == path for passage in shown):
            why = f"{said} named no concept among the evidence"
            return self.undecided(hypothesis, why, shown)
        if len(quote) < SHORTEST_QUOTE or quote not in text:
            return self.undecided(hypothesis, f"{said} quoted no sentence of {path}", shown)
        quoted = " ".join(finding.quote.split())
        decision = {"outcome": finding.outcome, "concept": path, "quote": quoted}
        return self.undecided(hypothesis, reason, shown).model_copy(update=decision)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._concepts[p.path]._replace(body=p.text) for p in self.passages)


def _plain(text: str) -> str:
    """Models quote without the line breaks and emphasis of the markdown."""
    unmarked = normalize("NFC", text).translate(dict.fromkeys(map(ord, "*_`")))
    return " ".join(unmarked.split()).casefold().strip('."“”«»')
