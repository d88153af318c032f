"""The sentences that `init` writes into a bundle, in English and Norwegian."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["en", "nb"]

OBJECTIVE = "Find cost savings in {project}"
ABOUT = "The knowledge bundle of the project {project}."
ALL_DIMENSIONS = "Runs look at all cost dimensions."
ONE_DIMENSION = "The project is about {name}: the codes in {prefixes}"

_NORWEGIAN = {
    OBJECTIVE: "Finn kostnadsbesparelser i {project}",
    ABOUT: "Kunnskapsgrunnlaget for prosjektet {project}.",
    ALL_DIMENSIONS: "Kjøringene ser på alle kostnadsdimensjoner.",
    ONE_DIMENSION: "Prosjektet gjelder {name}: kodene i {prefixes}",
    # Headings and titles
    "Project": "Prosjekt",
    "From the template": "Fra malen",
    "The project": "Prosjektet",
    "Hard constraints": "Ufravikelige krav",
    "How savings are measured": "Slik måles besparelsene",
    "Modelled against actual savings": "Beregnet mot faktisk besparelse",
    "Earlier judgements, as reported": "Tidligere vurderinger, slik de er gjengitt",
    "Cost dimension": "Kostnadsdimensjon",
    "Data sources": "Datakilder",
    "Who judges which codes": "Hvem vurderer hvilke koder",
    # The list of open questions
    "Open questions": "Åpne spørsmål",
    "None.": "Ingen.",
    "needed for a run": "trengs for en kjøring",
    "Answer with `bundlegate init` on this folder and the option shown.": (
        "Svar med `bundlegate init` på denne mappen og valget som står i parentes."
    ),
    "Technical person": "Teknisk ansvarlig",
    "Commissioner": "Oppdragsgiver",
    "Domain expert": "Fagekspert",
    "What is the project: what is built or run, where, and for whom?": (
        "Hva er prosjektet: hva bygges eller driftes, hvor, og for hvem?"
    ),
    "Which priced sheet holds the real cost lines?": (
        "Hvilket prisskjema har de faktiske kostnadslinjene?"
    ),
    "Which measures are planned, on which cost codes, and what would they save?": (
        "Hvilke tiltak er planlagt, på hvilke kostnadskoder, og hva vil de spare?"
    ),
    "Which hard constraints must no proposal break?": "Hvilke krav må alle forslag holde?",
    "Which other approaches should be tried, and why?": (
        "Hvilke andre tiltak bør prøves, og hvorfor?"
    ),
    "How will a saving be measured afterwards?": "Hvordan skal besparelsen måles i ettertid?",
    "What does the literature say on modelled against actual savings?": (
        "Hva sier litteraturen om beregnet mot faktisk besparelse?"
    ),
    "Have experts judged such measures before, and what did they say?": (
        "Har eksperter vurdert slike tiltak før, og hva sa de?"
    ),
    "Should runs keep to one cost dimension, or look at all?": (
        "Skal kjøringene holde seg til én kostnadsdimensjon, eller se på alle?"
    ),
    "Which systems or files hold the data, and who can give access?": (
        "Hvilke systemer eller filer har dataene, og hvem kan gi tilgang?"
    ),
    "Who judges proposals on which cost codes?": "Hvem vurderer forslag på hvilke kostnadskoder?",
}

# Small words that the other language lacks. In Norwegian, so is any word with æ, ø or å.
_NORWEGIAN_WORD = re.compile(
    r"og|til|av|som|ikke|ikkje|med|det|er|ved|fra|etter|ingen|nye?|minst|skal|bytte?|\w*[æøå]\w*"
)
_ENGLISH_WORD = re.compile(r"the|and|of|with|is|are|in|on|by|from|new|no|not|an|must|replace")


def translated(english: str, language: Language) -> str:
    return _NORWEGIAN[english] if language == "nb" else english


def language_of(texts: Iterable[str]) -> Language | None:
    """Tell which language most of the text is in, or None if it does not show."""
    words = re.findall(r"\w+", " ".join(texts).casefold())
    norwegian = sum(bool(_NORWEGIAN_WORD.fullmatch(word)) for word in words)
    english = sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words)
    return None if norwegian == english else "nb" if norwegian > english else "en"
