"""Chooses the passages that a hypothesis is tested against, and verifies the checker's quotes."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate, chain, starmap, zip_longest
from typing import NamedTuple
from unicodedata import normalize

from bundlegate.base.phrases import pluralise
from bundlegate.base.record import Record
from bundlegate.base.text_pages import pages
from bundlegate.formats.current import why_not_current
from bundlegate.formats.exploration import DiscountedCitation, Falsification, Hypothesis, Standing
from bundlegate.formats.manifest import ManifestFile
from bundlegate.llm.tokens import MESSAGE_TOKENS, cautious_tokens
from bundlegate.reading.ranking import Fields, Ranking
from bundlegate.reading.reading_tools import ReadingTools
from bundlegate.reading.search import fields_of

PASSAGE_CHARACTERS = 1_000
RANKED_PASSAGES = 200  # for one hypothesis; past that, search first picks the concepts
LEAST_CONCEPTS = 40  # so that a few long ones do not crowd out the rest
SHORTEST_QUOTE = 10


class Finding(Record):
    """The checker's answer on one hypothesis. It writes the fields in this order."""

    id: str
    reason: str = ""
    concept: str = ""
    quote: str = ""
    outcome: Standing


class Findings(Record):
    findings: tuple[Finding, ...]


class Passage(NamedTuple):
    path: str
    title: str
    text: str

    @property
    def tokens(self) -> int:
        return cautious_tokens("".join(self)) + MESSAGE_TOKENS


def why_no_evidence(entry: ManifestFile, now: datetime) -> str:
    """Say why a concept cannot count as evidence, or return "" if it can."""
    outdated = why_not_current(entry, now)
    lacks = {
        "is not adjudicated": entry.adjudication != "adjudicated",
        "has no verification as new as its content": entry.trust == "unverified",
        str(outdated): outdated is not None,
    }
    return " and ".join(lack for lack, applies in lacks.items() if applies)


class Evidence:
    """The passages of every concept that is adjudicated, verified and in force."""

    def __init__(self, reader: ReadingTools, now: datetime) -> None:
        self._why_not = {
            path: why_no_evidence(bundle.concepts[own_path], now)
            for path, (bundle, own_path) in reader.files.items()
        }
        self._reader = reader
        self._rows: dict[str, range] = {}  # of each concept's passages
        self.passages: list[Passage] = []
        for path, (bundle, own_path) in reader.files.items():
            if not self._why_not[path]:
                title, first = bundle.concepts[own_path].title, len(self.passages)
                texts = pages(bundle.body(own_path).strip(), PASSAGE_CHARACTERS)
                self.passages += (Passage(path, title, text) for text in texts)
                self._rows[path] = range(first, len(self.passages))

    def fits(self, room: int) -> bool:
        return all(tokens <= room for tokens in accumulate(p.tokens for p in self.passages))

    def relevant_to(self, hypotheses: Sequence[Hypothesis], room: int) -> tuple[Passage, ...]:
        """Choose passages for up to `room` tokens, and return them in the bundle's order.

        The hypotheses take turns, each adding its most relevant passage that is left.
        """
        turns = chain.from_iterable(zip_longest(*map(self._by_importance, hypotheses)))
        chosen = []
        for row in dict.fromkeys(row for row in turns if row is not None):
            room -= self.passages[row].tokens
            if room < 0:
                break
            chosen.append(row)
        return tuple(self.passages[row] for row in sorted(chosen))

    def _by_importance(self, hypothesis: Hypothesis) -> list[int]:
        """Order the passages: the best match, the best of each cited concept, then the rest."""
        query = f"{hypothesis.label} {hypothesis.description} {' '.join(hypothesis.affected_codes)}"
        cited = [path for path in hypothesis.citations if path in self._rows]
        candidates = self._candidates(query, cited)
        ranking = Ranking(self._fields(self.passages[row]) for row in candidates)
        rows = [*(candidates[place] for place in ranking.rank(query).rows), *candidates]
        best_in = {self.passages[row].path: row for row in reversed(rows)}
        return list(dict.fromkeys([*rows[:1], *(best_in[path] for path in cited), *rows]))

    def _candidates(self, query: str, cited: Sequence[str]) -> list[int]:
        """Pick the passages to rank: those of the cited and the best-matching concepts."""
        reader, rows, concepts = self._reader, list[int](), 0
        found = reader.index.ranked(query) if len(self.passages) > RANKED_PASSAGES else ()
        for path in dict.fromkeys([*starmap(reader.path_of, found), *self._rows]):
            rows += self._rows.get(path, ())
            concepts += path in self._rows
            if len(rows) >= RANKED_PASSAGES and concepts >= LEAST_CONCEPTS:
                break
        return sorted({*rows, *(row for path in cited for row in self._rows[path])})

    def _fields(self, passage: Passage) -> Fields:
        return fields_of(*self._reader.files[passage.path], body=passage.text)

    def none_shown(self, hypothesis: Hypothesis) -> Falsification:
        if self.passages:
            return self.undecided(hypothesis, "the model's window has no room for evidence")
        reason = f"no concept counts as evidence, not even {', '.join(hypothesis.citations)}"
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
            discounted=tuple(
                DiscountedCitation(path=path, why=why) for path, why in whys.items() if why
            ),
        )

    def verify_finding(
        self, hypothesis: Hypothesis, findings: Sequence[Finding], shown: Sequence[Passage]
    ) -> Falsification:
        """Accept the checker's decision only if it quotes evidence that it was shown."""
        own = {finding for finding in findings if finding.id.strip() == hypothesis.id}
        if len(own) != 1:
            why = f"the checker gave {pluralise(len(own), 'finding')} for it, where one is needed"
            return self.undecided(hypothesis, why, shown)
        [finding] = own
        reason = finding.reason.strip() or "the checker gave no reason"
        path, quote = normalize("NFC", finding.concept.strip()), _normalised(finding.quote)
        text = _normalised("".join(passage.text for passage in shown if passage.path == path))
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


def _normalised(text: str) -> str:
    """Remove line breaks, emphasis and case, which models drop when they quote."""
    unmarked = normalize("NFC", text).translate(dict.fromkeys(map(ord, "*_`")))
    return " ".join(unmarked.split()).casefold().strip('."“”«»')
