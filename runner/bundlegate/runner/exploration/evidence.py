"""What may count for or against a hypothesis, and what a model's finding is worth."""

from collections.abc import Sequence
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


def why_no_evidence(entry: Entry) -> str:
    """Empty for a concept that is adjudicated and has a current verification."""
    lacks = {
        "is not adjudicated": entry.adjudication != "adjudicated",
        "has no verification as new as its content": entry.trust == "unverified",
    }
    return " and ".join(lack for lack, applies in lacks.items() if applies)


class Evidence:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._concepts = {
            path: fields_of(shelf, own_path)
            for path, (shelf, own_path) in library.files.items()
            if not why_no_evidence(shelf.concepts[own_path])
        }
        self.passages = [
            Passage(path, fields.title, page)
            for path, fields in self._concepts.items()
            for page in pages(fields.body.strip(), PASSAGE_CHARACTERS)
        ]

    def bearing_on(self, hypothesis: Hypothesis, room: int) -> tuple[Passage, ...]:
        """All of it if there is room, else what matches best. In the bundle's order."""
        query = f"{hypothesis.label} {hypothesis.description} {' '.join(hypothesis.affected_codes)}"
        chosen = []
        for row in dict.fromkeys([*self._ranking.rank(query).rows, *range(len(self.passages))]):
            room -= cautious_tokens("".join(self.passages[row])) + MESSAGE_TOKENS
            if room < 0:
                break
            chosen.append(row)
        return tuple(self.passages[row] for row in sorted(chosen))

    def none_shown(self, hypothesis: Hypothesis) -> Falsification:
        if self.passages:
            return self.undecided(hypothesis, "the model's window has no room for evidence")
        reason = f"provenance absent in {', '.join(hypothesis.citations)}; items_seen=0"
        return self.undecided(hypothesis, reason)

    def undecided(
        self, hypothesis: Hypothesis, reason: str, shown: Sequence[Passage] = ()
    ) -> Falsification:
        cited = {path: self._library.files[path] for path in hypothesis.citations}
        whys = {path: why_no_evidence(shelf.concepts[own]) for path, (shelf, own) in cited.items()}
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
        """A decision must name evidence that was shown, and a refutation must quote it."""
        own = {finding for finding in findings if finding.id.strip() == hypothesis.id}
        if len(own) != 1:
            why = f"the checker gave {counted(len(own), 'finding')} for it, where one is needed"
            return self.undecided(hypothesis, why, shown)
        [finding] = own
        reason = finding.reason.strip() or "the checker gave no reason"
        path, quote = normalize("NFC", finding.concept.strip()), _plain(finding.quote)
        text = _plain("".join(passage.text for passage in shown if passage.path == path))
        is_quoted = len(quote) >= SHORTEST_QUOTE and quote in text
        said = f"the checker said {finding.outcome} ({reason}), but"
        if finding.outcome == "undecided":
            return self.undecided(hypothesis, reason, shown)
        if not any(passage.path == path for passage in shown):
            why = f"{said} named no concept among the evidence"
            return self.undecided(hypothesis, why, shown)
        if finding.outcome == "refuted" and not is_quoted:
            return self.undecided(hypothesis, f"{said} quoted no sentence of {path}", shown)
        quoted = " ".join(finding.quote.split()) if is_quoted else ""
        decision = {"outcome": finding.outcome, "concept": path, "quote": quoted}
        return self.undecided(hypothesis, reason, shown).model_copy(update=decision)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._concepts[p.path]._replace(body=p.text) for p in self.passages)


def _plain(text: str) -> str:
    """Models quote without the line breaks and emphasis of the markdown."""
    unmarked = normalize("NFC", text).translate(dict.fromkeys(map(ord, "*_`")))
    return " ".join(unmarked.split()).casefold().strip('."“”«»')
