"""Writes each answer into the bundle, and nothing that was not answered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from bundlegate.authoring.draft import Draft
from bundlegate.authoring.prices.cell_numbers import NumberReader, Unreadable
from bundlegate.authoring.prices.currency_and_scale import fit_one_currency
from bundlegate.authoring.prices.replacement import merge_baselines
from bundlegate.authoring.prices.sources import baseline_bytes
from bundlegate.authoring.scaffold import questions
from bundlegate.authoring.scaffold.questions import IN_WORDS, QUESTIONS, Page, Question
from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import R, parse_json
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
from bundlegate.formats.mandate import OWN_PROPOSAL, Approach, Mandate
from bundlegate.validator.baseline import unknown_code

DIMENSION_FILE = "dimension.json"
OPEN_QUESTIONS_FILE = "README.md"  # which a run never reads
PROJECTED = "projected-measure"

_SCOPE = Page("scope.md", "Cost dimension")
_ANSWERED_IN = {
    questions.PRICES: BASELINE,
    questions.MEASURE: CANDIDATE,
    questions.DIMENSION: _SCOPE.path,
} | {question: page.path for question, page in IN_WORDS.items()}
_QUESTION_LIST = re.compile(r"<!-- open questions -->\n.*<!-- end -->\n", re.DOTALL)


def project_id_of(draft: Draft) -> str | None:
    """Of a bundle that `init` has started. A folder with anything else in it is refused."""
    if project_id := markup.fields_of(draft.read(INDEX)).get("project_id"):
        return project_id
    names = [it.name for it in draft.root.iterdir()] if draft.root.exists() else []
    if any(not name.startswith(".") and name not in NUMBER_FILES for name in names):
        raise Refusal(f"{draft.root} holds files that init did not write; choose a new folder")
    return None


@dataclass
class Scaffold:
    draft: Draft
    project_id: str

    def start(self) -> None:
        for numbers in (self.baseline, self._stored(CANDIDATE, Candidate)):
            if numbers and numbers.project_id != self.project_id:
                raise Refusal(f"the number files are for '{numbers.project_id}'")
        if self.draft.read(INDEX) is None:
            fields = {"okf_version": "0.3", "title": self.project_id, "project_id": self.project_id}
            about = f"The knowledge bundle of the project {markup.line(self.project_id)}."
            self.draft.write(INDEX, markup.concept(fields, about))
        if self.draft.read(MANDATE) is None:
            self._store(MANDATE, Mandate(objective=f"Find cost savings in {self.project_id}"))

    def is_answered(self, question: Question) -> bool:
        if question is questions.APPROACHES:
            return any(approach.id != PROJECTED for approach in self._mandate.approaches)
        content = self.draft.read(_ANSWERED_IN[question])
        return content is not None and PLACEHOLDER_OPENING.encode() not in content

    def answer(self, question: Question, words: str) -> None:
        path, gap = IN_WORDS[question].path, placeholder(question.text)
        if gap in (text := self.draft.text(path)):
            self.draft.edit(path, text.replace(gap, markup.paragraphs(words)))
        else:
            self._add_to(IN_WORDS[question], markup.paragraphs(words))

    def set_baseline(self, baseline: Baseline) -> None:
        earlier = self.baseline
        if earlier is None:
            self.draft.write(BASELINE, baseline_bytes(baseline))
            self.baseline = baseline
        elif merge_baselines(earlier, baseline) != earlier:
            raise Refusal(f"the bundle has another {BASELINE}; see `bundlegate baseline --replace`")

    def set_measure(self, measure: str, codes: Sequence[str], saving: str) -> None:
        baseline = self.baseline
        if baseline is None:
            raise Refusal("a measure needs the cost lines first; give --prices")
        if not codes:
            raise Refusal("a measure needs at least one cost code")
        candidate = Candidate(
            project_id=self.project_id,
            measure=measure,
            affected_items=tuple(_item(baseline, code) for code in dict.fromkeys(codes)),
            claimed_saving_nok=_amount(saving, baseline.currency),
        )
        if earlier := self._stored(CANDIDATE, Candidate):
            if earlier.model_copy(update={"assumptions": {}, "measure_type": None}) != candidate:
                raise Refusal(f"the bundle has another measure; edit or delete {CANDIDATE}")
            if any(it.id == PROJECTED for it in self._mandate.approaches):
                return
        else:
            self._store(CANDIDATE, candidate)
        approach = Approach(
            id=PROJECTED,
            label=measure,
            affected_codes=candidate.codes,
            claimed_saving_nok=candidate.claimed_saving_nok,
        )
        others = (it for it in self._mandate.approaches if it.id != PROJECTED)
        self._set_approaches(approach, *others)

    def add_approach(self, label_and_why: str) -> None:
        label, _, why = (part.strip() for part in label_and_why.partition(":"))
        if not label or not why:
            raise Refusal(f"write an approach as 'what: why', not as '{label_and_why}'")
        approaches = self._mandate.approaches
        approach = next(
            (it for it in approaches if (it.label, it.description) == (label, why)), None
        )
        if approach is None:
            taken = {OWN_PROPOSAL, PROJECTED, *(it.id.casefold() for it in approaches)}
            names = markup.numbered(markup.slug(label, "approach"))
            name = next(it for it in names if it not in taken)
            approach = Approach(id=name, label=label, description=why)
            self._set_approaches(*approaches, approach)
        path = f"approach-{approach.id}.md"
        if approach not in approaches or self.draft.read(path) is None:
            self._add_to(Page(path, label, "hypothesis"), markup.paragraphs(why))

    def set_dimension(self, answer: str) -> None:
        """`all`, or a name with its codes' prefixes, as in `energy=EL-,76.`"""
        if answer.casefold() == "all":
            self._add_to(_SCOPE, "Runs look at all cost dimensions.")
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
        scope = f"The project is about {name}: the codes in {', '.join(prefixes)}"
        self._add_to(_SCOPE, markup.paragraphs(scope))

    def add_placeholders(self) -> None:
        for question, page in IN_WORDS.items():
            if question.is_needed and self.draft.read(page.path) is None:
                self._add_to(page, placeholder(question.text))

    def list_open_questions(self) -> list[Question]:
        still_open = [question for question in QUESTIONS if not self.is_answered(question)]
        listing = f"<!-- open questions -->\n{questions.as_markdown(still_open)}<!-- end -->\n"
        readme = self.draft.text(OPEN_QUESTIONS_FILE)
        if readme or still_open:
            updated = _QUESTION_LIST.sub(lambda _: listing, readme) or listing
            self.draft.edit(OPEN_QUESTIONS_FILE, updated)
        return still_open

    def _add_to(self, page: Page, body: str) -> None:
        """Starts the page, or adds to its end what it does not say yet."""
        if not (text := self.draft.text(page.path)):
            fields = {"type": page.type, "title": page.title}
            self.draft.write(page.path, markup.concept(fields, body))
            self.draft.link_from_index("Project", {page.path: page.title})
        elif f"\n{body}\n" not in text:
            self.draft.edit(page.path, f"{text.rstrip()}\n\n{body}\n")

    @cached_property
    def baseline(self) -> Baseline | None:
        return self._stored(BASELINE, Baseline)

    @property
    def _mandate(self) -> Mandate:
        return parse_json(MANDATE, self.draft.read(MANDATE) or b"", Mandate).value

    def _set_approaches(self, *approaches: Approach) -> None:
        self._store(MANDATE, self._mandate.model_copy(update={"approaches": approaches}))

    def _stored(self, path: str, model: type[R]) -> R | None:
        content = self.draft.read(path)
        return None if content is None else parse_json(path, content, model).value

    def _store(self, path: str, record: Record) -> None:
        self.draft.write(path, record.model_dump_json(indent=2, exclude_none=True) + "\n")


def split_list(words: str) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for part in re.split("[,;]", words))))


def _item(baseline: Baseline, code: str) -> AffectedItem:
    if code not in baseline.items:
        raise Refusal(unknown_code(code, baseline).text)
    line = baseline.items[code]
    if not line.total:
        raise Refusal(f"the cost line '{code}' is zero, so nothing can be saved on it")
    return AffectedItem(code=code, quantity=line.quantity, unit_cost=line.unit_cost)


def _amount(written: str, currency: str) -> Decimal:
    notation = NumberReader((), None)
    try:
        amount = notation.read(written.strip())
    except Unreadable as why:
        raise Refusal(f"the saving {why}; write it without separators, as in 445500") from None
    if not fit_one_currency(notation.currencies, currency):
        raise Refusal(f"the saving '{written}' must be in the baseline's currency, {currency}")
    if amount is None or amount <= 0:
        raise Refusal(f"the saving must be a number above zero, not '{written}'")
    return amount
