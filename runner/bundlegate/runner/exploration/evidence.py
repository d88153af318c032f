"""What may count for or against a hypothesis, and what a model's finding is worth."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, chain, starmap, zip_longest
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.base.phrases import pluralise
from bundlegate.base.text_pages import pages
from bundlegate.formats.exploration import Discounted, Falsification, Hypothesis
from bundlegate.formats.manifest import ManifestFile
from bundlegate.llm.tokens import MESSAGE_TOKENS, cautious_tokens
from bundlegate.reading.ranking import Fields, Ranking
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.reading.search import fields_of
from bundlegate.runner.exploration.replies import Finding

PASSAGE_CHARACTERS = 1_000
RANKED_PASSAGES = 200  # for one hypothesis; past that, search first picks the concepts
LEAST_CONCEPTS = 40  # so that a few long ones do not crowd out the rest
SHORTEST_QUOTE = 10


class Passage(NamedTuple):
    path: str
    title: str
    text: str

    @property
    def tokens(self) -> int:
        return cautious_tokens("".join(self)) + MESSAGE_TOKENS


def why_no_evidence(entry: ManifestFile, now: datetime) -> str:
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
    def __init__(self, library: ReadingTools, now: datetime) -> None:
        self._why_not = {
            path: why_no_evidence(shelf.concepts[own_path], now)
            for path, (shelf, own_path) in library.files.items()
        }
        self._library = library
        self._rows: dict[str, range] = {}  # of each concept's passages
        self.passages: list[Passage] = []
        for path, (shelf, own_path) in library.files.items():
            if not self._why_not[path]:
                title, first = shelf.concepts[own_path].title, len(self.passages)
                texts = pages(shelf.body(own_path).strip(), PASSAGE_CHARACTERS)
                self.passages += (Passage(path, title, text) for text in texts)
                self._rows[path] = range(first, len(self.passages))

    def fits(self, room: int) -> bool:
        return all(tokens <= room for tokens in accumulate(p.tokens for p in self.passages))

    def bearing_on(self, hypotheses: Sequence[Hypothesis], room: int) -> tuple[Passage, ...]:
        """All of it if there is room. Else the hypotheses take turns to choose what matters most
        to them. In the bundle's order."""
        turns = chain.from_iterable(zip_longest(*map(self._by_importance, hypotheses)))
        chosen = []
        for row in dict.fromkeys(row for row in turns if row is not None):
            room -= self.passages[row].tokens
            if room < 0:
                break
            chosen.append(row)
        return tuple(self.passages[row] for row in sorted(chosen))

    def _by_importance(self, hypothesis: Hypothesis) -> list[int]:
        """The best match of all, the best in each concept that it cites, and then the rest."""
        query = f"{hypothesis.label} {hypothesis.description} {' '.join(hypothesis.affected_codes)}"
        cited = [path for path in hypothesis.citations if path in self._rows]
        candidates = self._candidates(query, cited)
        ranking = Ranking(self._fields(self.passages[row]) for row in candidates)
        rows = [*(candidates[place] for place in ranking.rank(query).rows), *candidates]
        best_in = {self.passages[row].path: row for row in reversed(rows)}
        return list(dict.fromkeys([*rows[:1], *(best_in[path] for path in cited), *rows]))

    def _candidates(self, query: str, cited: Sequence[str]) -> list[int]:
        """The passages worth an index of their own: those of the concepts that match best."""
        library, rows, concepts = self._library, list[int](), 0
        found = library.index.ranked(query) if len(self.passages) > RANKED_PASSAGES else ()
        for path in dict.fromkeys([*starmap(library.path_of, found), *self._rows]):
            rows += self._rows.get(path, ())
            concepts += path in self._rows
            if len(rows) >= RANKED_PASSAGES and concepts >= LEAST_CONCEPTS:
                break
        return sorted({*rows, *(row for path in cited for row in self._rows[path])})

    def _fields(self, passage: Passage) -> Fields:
        return fields_of(*self._library.files[passage.path], body=passage.text)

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
            evidence_concepts=len(self._rows),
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
            why = f"the checker gave {pluralise(len(own), 'finding')} for it, where one is needed"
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


def _plain(text: str) -> str:
    """Models quote without the line breaks and emphasis of the markdown."""
    unmarked = normalize("NFC", text).translate(dict.fromkeys(map(ord, "*_`")))
    return " ".join(unmarked.split()).casefold().strip('."“”«»')
