"""What a bundle's author is asked, in order, and who is likely to know."""

from typing import NamedTuple

TECHNICAL = "Technical person"
COMMISSIONER = "Commissioner"
EXPERT = "Domain expert"


class Question(NamedTuple):
    flag: str  # the option of `init` that answers it
    role: str
    text: str
    is_needed: bool = False  # no run can do without it
    # The concept that an answer in plain words goes to:
    path: str = ""
    type: str = "reference"
    title: str = ""


PROJECT = Question(
    "project",
    COMMISSIONER,
    "What is the project: what is built or run, where, and for whom?",
    True,
    "project.md",
    "project",
    "The project",
)
PRICES = Question("prices", TECHNICAL, "Which priced sheet holds the real cost lines?", True)
MEASURE = Question(
    "measure",
    EXPERT,
    "Which one measure is projected, on which cost codes, and what would it save?",
    True,
)
CONSTRAINTS = Question(
    "constraints",
    EXPERT,
    "Which hard constraints must no proposal break?",
    True,
    "constraints.md",
    "reference",
    "Hard constraints",
)
APPROACHES = Question("approach", EXPERT, "Which other approaches should be tried, and why?")
MEASUREMENT = Question(
    "measurement",
    EXPERT,
    "How will a saving be measured afterwards?",
    True,
    "measurement.md",
    "methodology",
    "How savings are measured",
)
LITERATURE = Question(
    "literature",
    EXPERT,
    "What does the literature say on modelled against actual savings?",
    path="literature.md",
    title="Modelled against actual savings",
)
EARLIER = Question(
    "earlier-verdicts",
    EXPERT,
    "Have experts judged such measures before, and what did they say?",
    path="earlier-judgements.md",
    title="Earlier judgements, as reported",
)
DIMENSION = Question(
    "dimension", COMMISSIONER, "Should runs keep to one cost dimension, or look at all?"
)
DATA_SOURCES = Question(
    "data-sources",
    TECHNICAL,
    "Which systems or files hold the data, and who can give access?",
    path="data-sources.md",
    title="Data sources",
)
JUDGES = Question(
    "judges",
    COMMISSIONER,
    "Who judges proposals on which cost codes?",
    path="judges.md",
    title="Who judges which codes",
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
IN_WORDS = tuple(question for question in QUESTIONS if question.path)
