"""What a bundle's author is asked, in order, and who is likely to know."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from bundlegate.authoring.scaffold.language import Language, translated

TECHNICAL = "Technical person"
COMMISSIONER = "Commissioner"
EXPERT = "Domain expert"


class Page(NamedTuple):
    """The concept that an answer in plain words goes to."""

    path: str
    title: str
    type: str = "reference"


class Question(NamedTuple):
    flag: str  # the option of `init` that answers it
    role: str
    text: str
    is_needed: bool = False  # no run can do without it
    page: Page | None = None


PROJECT = Question(
    "project",
    COMMISSIONER,
    "What is the project: what is built or run, where, and for whom?",
    is_needed=True,
    page=Page("project.md", "The project", "project"),
)
PRICES = Question(
    "prices", TECHNICAL, "Which priced sheet holds the real cost lines?", is_needed=True
)
MEASURE = Question(
    "measure",
    EXPERT,
    "Which measures are planned, on which cost codes, and what would they save?",
    is_needed=True,
)
CONSTRAINTS = Question(
    "constraints",
    EXPERT,
    "Which hard constraints must no proposal break?",
    is_needed=True,
    page=Page("constraints.md", "Hard constraints"),
)
APPROACHES = Question("approach", EXPERT, "Which other approaches should be tried, and why?")
MEASUREMENT = Question(
    "measurement",
    EXPERT,
    "How will a saving be measured afterwards?",
    is_needed=True,
    page=Page("measurement.md", "How savings are measured", "methodology"),
)
LITERATURE = Question(
    "literature",
    EXPERT,
    "What does the literature say on modelled against actual savings?",
    page=Page("literature.md", "Modelled against actual savings"),
)
EARLIER = Question(
    "earlier-verdicts",
    EXPERT,
    "Have experts judged such measures before, and what did they say?",
    page=Page("earlier-judgements.md", "Earlier judgements, as reported"),
)
DIMENSION = Question(
    "dimension", COMMISSIONER, "Should runs keep to one cost dimension, or look at all?"
)
DATA_SOURCES = Question(
    "data-sources",
    TECHNICAL,
    "Which systems or files hold the data, and who can give access?",
    page=Page("data-sources.md", "Data sources"),
)
JUDGES = Question(
    "judges",
    COMMISSIONER,
    "Who judges proposals on which cost codes?",
    page=Page("judges.md", "Who judges which codes"),
)

QUESTIONS = (
    PROJECT,
    PRICES,
    MEASURE,
    CONSTRAINTS,
    APPROACHES,
    MEASUREMENT,
    LITERATURE,
    EARLIER,
    DIMENSION,
    DATA_SOURCES,
    JUDGES,
)
PAGE_OF = {question: question.page for question in QUESTIONS if question.page}


def by_role(open_questions: Sequence[Question]) -> Mapping[str, Sequence[Question]]:
    roles = dict.fromkeys(question.role for question in open_questions)
    return {role: [it for it in open_questions if it.role == role] for role in roles}


def as_markdown(open_questions: Sequence[Question], language: Language) -> str:
    say = partial(translated, language=language)
    how = "Answer with `bundlegate init` on this folder and the option shown."
    lines = [f"# {say('Open questions')}", "", say(how if open_questions else "None.")]
    for role, asked in by_role(open_questions).items():
        lines += ["", f"## {say(role)}", ""]
        for question in asked:
            needed = f", {say('needed for a run')}" * question.is_needed
            lines.append(f"- {say(question.text)} (`--{question.flag}`{needed})")
    return "\n".join(lines) + "\n"
