"""Hides a small bundle among many other concepts, so that a model has to search for its figures."""

import json
import random
import shutil
from pathlib import Path

# Each approach gets one of each. They carry its very words, so search ranks them high, and they
# hold figures, but none says what is saved.
LOOKALIKES = {
    "en": {
        "Minutes": "{label} was item {n} at the meeting, which {m} people attended.",
        "Safety": "{label}: workers must sign in at gate {n}, and take a course of {m} hours.",
        "Enquiry": "The local paper asked about this: {label}. We replied after {n} days.",
    },
    "nb": {
        "Referat": "{label} var sak {n} på møtet, der {m} personer deltok.",
        "Sikkerhet": "{label}: de som arbeider, melder seg i port {n} og tar et kurs på {m} timer.",
        "Henvendelse": "Lokalavisen spurte om dette: {label}. Vi svarte etter {n} dager.",
    },
}
ROUTINE = {
    "en": "Inspection of {label}: {n} faults were found, and mending them took {m} hours.",
    "nb": "Tilsyn med {label}: det ble funnet {n} feil, og det tok {m} timer å rette dem.",
}
SUBJECTS = {
    "en": "lighting heating doors lifts roof water drains vehicles alarms fans windows locks",
    "nb": "lys varme dører heiser tak vann avløp kjøretøy alarmer vifter vinduer låser",
}


def write_among_others(bundle: Path, copy: Path, others: int) -> Path:
    """Copy the bundle, and add that many concepts in its language."""
    shutil.copytree(bundle, copy)
    mandate = json.loads((copy / "mandate.json").read_text("utf-8"))
    is_norwegian = any(set("æøå") & set(path.read_text("utf-8")) for path in copy.glob("*.md"))
    language, chance = "nb" if is_norwegian else "en", random.Random(others)
    notes = [
        (f"{kind}: {approach['label']}", approach["label"], text)
        for approach in mandate["approaches"]
        for kind, text in LOOKALIKES[language].items()
    ]
    while len(notes) < others:
        subject = chance.choice(SUBJECTS[language].split())
        notes.append((f"{subject.capitalize()} {len(notes)}", subject, ROUTINE[language]))
    chance.shuffle(notes)
    with (copy / "index.md").open("a", encoding="utf-8") as index:
        for number, (title, label, text) in enumerate(notes):
            body = text.format(label=label, n=chance.randint(2, 30), m=chance.randint(2, 30))
            concept = f"---\ntype: reference\ntitle: {json.dumps(title)}\n---\n\n{body}\n"
            (copy / f"note-{number}.md").write_text(concept, encoding="utf-8")
            index.write(f"- [{title}](note-{number}.md)\n")
    return copy
