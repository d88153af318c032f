"""Writes each answer into the bundle, and nothing that was not answered."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, get_args

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.prices.replacement import merge_baselines
from bundlegate.authoring.prices.sources import baseline_bytes
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.language import (
    ABOUT,
    ALL_DIMENSIONS,
    OBJECTIVE,
    ONE_DIMENSION,
    Language,
    language_of,
    translated,
)
from bundlegate.authoring.scaffold.measures import PROJECTED, GradedMeasure, free_id
from bundlegate.authoring.scaffold.questions import PAGE_OF, QUESTIONS, Page, Question
from bundlegate.authoring.scaffold.typed_measure import split_list
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import R, parse_json
from bundlegate.base.numerals import as_json_number
from bundlegate.base.record import Record
from bundlegate.compiler import markup
from bundlegate.formats.bundle import (
    BASELINE,
    CANDIDATE,
    INDEX,
    MANDATE,
    NUMBER_FILES,
    PLACEHOLDER_OPENING,
    placeholder,
)
from bundlegate.formats.costs import AffectedItem, Baseline, Candidate
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Approach, Mandate

DIMENSION_FILE = "dimension.json"
OPEN_QUESTIONS_FILE = "README.md"  # which a run never reads

_SCOPE = Page("scope.md", "Cost dimension")
_SECTION = "Project"  # of the index
_ANSWERED_IN = {
    questions.PRICES: BASELINE,
    questions.MEASURE: CANDIDATE,
    questions.DIMENSION: _SCOPE.path,
} | {question: page.path for question, page in PAGE_OF.items()}
_QUESTION_LIST = re.compile(r"<!-- open questions -->\n.*<!-- end -->\n", re.DOTALL)


def project_id_of(draft: Draft) -> str | None:
    """Find the id of a bundle that `init` has started. A folder with other files is refused."""
    if project_id := markup.fields_of(draft.read(INDEX)).get("project_id"):
        return project_id
    names = [it.name for it in draft.root.iterdir()] if draft.root.exists() else []
    if any(not name.startswith(".") and name not in NUMBER_FILES for name in names):
        raise Refusal(f"{draft.root} holds files that init did not write; choose a new folder")
    return None


@dataclass
class Scaffold:
    """A bundle that `init` is writing. A method that refuses has changed nothing."""

    draft: Draft
    project_id: str
    language: Language = "en"

    def start(self) -> None:
        """Write the index and the mandate, if they are not there yet."""
        for numbers in (self.baseline, self.candidate):
            if numbers and numbers.project_id != self.project_id:
                raise Refusal(f"the number files are for '{numbers.project_id}'")
        if self.draft.read(INDEX) is None:
            fields = {"okf_version": "0.3", "title": self.project_id, "project_id": self.project_id}
            about = self._say(ABOUT).format(project=markup.line(self.project_id))
            self.draft.write(INDEX, markup.concept(fields, about))
        if self.draft.read(MANDATE) is None:
            objective = self._say(OBJECTIVE).format(project=self.project_id)
            self._store(MANDATE, Mandate(objective=objective))

    def is_answered(self, question: Question) -> bool:
        if question is questions.APPROACHES:
            return any(approach.id != PROJECTED for approach in self.mandate.approaches)
        content = self.draft.read(_ANSWERED_IN[question])
        return content is not None and PLACEHOLDER_OPENING.encode() not in content

    def answer(self, question: Question, words: str) -> None:
        """Put the words in place of the question's placeholder, or at the end of its page."""
        page, gap = PAGE_OF[question], placeholder(self._say(question.text))
        if gap in (text := self.draft.text(page.path)):
            self.draft.edit(page.path, text.replace(gap, markup.paragraphs(words)))
        else:
            self._add_to(page._replace(title=self._say(page.title)), markup.paragraphs(words))

    def set_objective(self, objective: str) -> None:
        self._set_keys(MANDATE, objective=objective)

    def set_baseline(self, baseline: Baseline) -> None:
        earlier = self.baseline
        if earlier is None:
            self.draft.write(BASELINE, baseline_bytes(baseline))
            self.baseline = baseline
        elif merge_baselines(earlier, baseline) != earlier:
            raise Refusal(f"the bundle has another {BASELINE}; see `bundlegate baseline --replace`")

    def set_ceiling(self, share: Decimal) -> None:
        baseline = self.needed_baseline("a ceiling")
        self._set_keys(BASELINE, max_saving_share=as_json_number(share))
        self.baseline = baseline.model_copy(update={"max_saving_share": share})

    def set_measures(self, measures: Sequence[GradedMeasure]) -> None:
        """Write the measures into the mandate, and keep the projected one in step with its own."""
        self._project_one_of(measures)
        self._set_approaches([each.approach for each in measures if each.change != "unchanged"])

    def add_approach(self, label_and_why: str) -> None:
        """Add an approach with no figures, written as `what: why`, and a concept for it."""
        label, _, why = (part.strip() for part in label_and_why.partition(":"))
        if not label or not why:
            raise Refusal(f"write an approach as 'what: why', not as '{label_and_why}'")
        approaches = self.mandate.approaches
        approach = next(
            (it for it in approaches if (it.label, it.description) == (label, why)), None
        )
        if approach is None:
            name = free_id(label, {it.id.casefold() for it in approaches})
            approach = Approach(id=name, label=label, description=why)
            self._set_approaches([approach])
        path = f"approach-{approach.id}.md"
        if approach not in approaches or self.draft.read(path) is None:
            self._add_to(Page(path, label, "hypothesis"), markup.paragraphs(why))

    def set_dimension(self, answer: str) -> None:
        """Take `all`, or a name with its codes' prefixes, as in `energy=EL-,76.`"""
        page = _SCOPE._replace(title=self._say(_SCOPE.title))
        if answer.casefold() == "all":
            self._add_to(page, self._say(ALL_DIMENSIONS))
            return
        name, _, written = (part.strip() for part in answer.partition("="))
        prefixes = split_list(written)
        if not name or not prefixes:
            raise Refusal("write 'all', or a name and its codes' prefixes: energy=EL-,76.")
        dimension = Dimension(dimension=name, code_prefixes=prefixes)
        baseline = self.baseline
        if baseline and not any(dimension.covers(*line) for line in baseline.items.items()):
            raise Refusal(f"no cost code starts with {' or '.join(prefixes)}")
        if self._stored(DIMENSION_FILE, Dimension) not in (None, dimension):
            raise Refusal(f"the bundle has another dimension; edit or delete {DIMENSION_FILE}")
        self._store(DIMENSION_FILE, dimension)
        self._add_to(page, _about_dimension(dimension, self.language))

    def add_placeholders(self) -> None:
        """Start the page of each needed answer that is missing, so that lint reports it."""
        for question, page in PAGE_OF.items():
            if question.is_needed and self.draft.read(page.path) is None:
                gap = placeholder(self._say(question.text))
                self._add_to(page._replace(title=self._say(page.title)), gap)

    def list_open_questions(self) -> list[Question]:
        """Write the open questions into the bundle's README, and return them."""
        still_open = [question for question in QUESTIONS if not self.is_answered(question)]
        markdown = questions.as_markdown(still_open, self.language)
        listing = f"<!-- open questions -->\n{markdown}<!-- end -->\n"
        readme = self.draft.text(OPEN_QUESTIONS_FILE)
        if readme or still_open:
            updated = _QUESTION_LIST.sub(lambda _: listing, readme) or listing
            self.draft.edit(OPEN_QUESTIONS_FILE, updated)
        return still_open

    def choose_language(self, chosen: Language | None, site_language: Language) -> None:
        """Decide the language, and put the sentences that `init` wrote earlier into it.

        A choice is kept in the index. With none, the answers show it, or else the cost lines do.
        """
        stored = markup.fields_of(self.draft.read(INDEX)).get("language")
        if chosen and chosen != stored:
            index = self.draft.text(INDEX)
            index = re.sub(r"(?m)^language:.*\n", "", index, count=1) if stored else index
            self.draft.edit(INDEX, index.replace("\n", f"\n{markup.field('language', chosen)}", 1))
        lines = self.baseline.items.values() if self.baseline else ()
        self.language = (
            chosen
            or next((each for each in get_args(Language) if each == stored), None)
            or language_of(self._own_words())
            or ("nb" if site_language == "nb" else None)
            or language_of(line.description or "" for line in lines)
            or "en"
        )
        other: Language = "en" if self.language == "nb" else "nb"
        pairs = zip(self._generated(other), self._generated(self.language), strict=True)
        for (path, old), (_, new) in pairs:
            self.draft.edit(path, self.draft.text(path).replace(old, new))

    def needed_baseline(self, needed_by: str) -> Baseline:
        if self.baseline is None:
            raise Refusal(f"{needed_by} needs the cost lines first; give --prices")
        return self.baseline

    @cached_property
    def baseline(self) -> Baseline | None:
        return self._stored(BASELINE, Baseline)

    @property
    def candidate(self) -> Candidate | None:
        return self._stored(CANDIDATE, Candidate)

    @property
    def mandate(self) -> Mandate:
        return parse_json(MANDATE, self.draft.read(MANDATE) or b"", Mandate).value

    def _say(self, english: str) -> str:
        return translated(english, self.language)

    def _generated(self, language: Language) -> Iterator[tuple[str, str]]:
        """Yield each piece of text that `init` words itself, with the file that may hold it."""
        objective = translated(OBJECTIVE, language).format(project=self.project_id)
        yield MANDATE, f'"objective": {json.dumps(objective, ensure_ascii=False)}'
        yield INDEX, translated(ABOUT, language).format(project=markup.line(self.project_id))
        yield INDEX, f"# {translated(_SECTION, language)}\n"
        for page in (*PAGE_OF.values(), _SCOPE):
            yield page.path, markup.field("title", translated(page.title, language))
            yield INDEX, markup.link(translated(page.title, language), page.path)
        for question, page in PAGE_OF.items():
            yield page.path, placeholder(translated(question.text, language))
        yield _SCOPE.path, translated(ALL_DIMENSIONS, language)
        if dimension := self._stored(DIMENSION_FILE, Dimension):
            yield _SCOPE.path, _about_dimension(dimension, language)

    def _own_words(self) -> Iterator[str]:
        """Yield what the bundle's author has written in answers and about measures."""
        for approach in self.mandate.approaches:
            yield from (approach.label, approach.description)
        for question, page in PAGE_OF.items():
            if self.is_answered(question):
                yield self.draft.text(page.path).partition("\n---\n")[2]

    def _project_one_of(self, measures: Sequence[GradedMeasure]) -> None:
        """Write the projected measure: the one that it was before, or else the first that holds."""
        earlier, items = self.candidate, self.needed_baseline("a measure").items
        labels = {approach.id: approach.label for approach in self.mandate.approaches}
        usable = [
            (each.approach, each.judgement)
            for each in measures
            if each.judgement and (not earlier or labels.get(each.approach.id) == earlier.measure)
        ]
        if not usable:
            return
        approach, judgement = min(usable, key=lambda pair: pair[1].outcome_type != "validated")
        stated = {
            "project_id": self.project_id,
            "measure": approach.label,
            "affected_items": tuple(
                AffectedItem(
                    code=code, quantity=items[code].quantity, unit_cost=items[code].unit_cost
                )
                for code in approach.codes
            ),
            "claimed_saving_nok": judgement.saving,
        }
        if (candidate := Candidate.model_validate({**dict(earlier or ()), **stated})) != earlier:
            self._store(CANDIDATE, candidate)

    def _add_to(self, page: Page, body: str) -> None:
        """Start the page, or add the text to its end if it does not say that yet."""
        if not (text := self.draft.text(page.path)):
            fields = {"type": page.type, "title": page.title}
            self.draft.write(page.path, markup.concept(fields, body))
            self.draft.link_from_index(self._say(_SECTION), {page.path: page.title})
        elif f"\n{body}\n" not in text:
            self.draft.edit(page.path, f"{text.rstrip()}\n\n{body}\n")

    def _set_approaches(self, approaches: Sequence[Approach]) -> None:
        """Replace the approaches with these ids, and add the new ones at the end."""
        stored = json.loads(self.draft.text(MANDATE)).get("approaches", ())
        by_id = {each["id"]: each for each in stored} | {it.id: _as_typed(it) for it in approaches}
        self._set_keys(MANDATE, approaches=list(by_id.values()))

    def _set_keys(self, path: str, **keys: object) -> None:
        """Change keys of a JSON file, and keep the others as a person wrote them."""
        stored = json.loads(self.draft.text(path))
        if stored | keys != stored:
            self.draft.edit(path, json.dumps(stored | keys, indent=2, ensure_ascii=False) + "\n")

    def _stored(self, path: str, model: type[R]) -> R | None:
        content = self.draft.read(path)
        return None if content is None else parse_json(path, content, model).value

    def _store(self, path: str, record: Record) -> None:
        self.draft.write(path, record.model_dump_json(indent=2, exclude_none=True) + "\n")


def _about_dimension(dimension: Dimension, language: Language) -> str:
    prefixes = ", ".join(dimension.code_prefixes)
    sentence = translated(ONE_DIMENSION, language)
    return markup.paragraphs(sentence.format(name=dimension.dimension, prefixes=prefixes))


def _as_typed(approach: Approach) -> dict[str, Any]:
    """Give an approach as a person would type it: no defaults, and each calculation as text."""
    return {
        key: value["expression"]
        if isinstance(value, dict) and list(value) == ["expression"]
        else value
        for key, value in approach.model_dump(mode="json", exclude_defaults=True).items()
    }
