"""An answer key stays off the site unless a setting asks for it."""

import json
from pathlib import Path

import pytest

KEY = Path("bundles/contexts/tunnel-2027/fasit.json")
SECRET = "hemmelighet"


def published():
    files = (file for file in Path("build/site").rglob("*") if file.is_file())
    return "".join(file.read_text("utf-8", "replace") for file in files).lower()


@pytest.mark.parametrize(
    "place",
    [
        ("unanswerable", 0, "expected"),
        ("unanswerable", 0, "question"),
        ("unanswerable", 0, "anchors", 0),
        ("must_cite", 0, "rationale"),
        ("must_cite", 0, "concepts", 0, "title"),  # which a finding quotes too
    ],
    ids=lambda place: "-".join(map(str, place)),
)
def test_no_file_of_the_site_holds_a_part_of_the_key(cli, examples, place):
    key = holder = json.loads(KEY.read_bytes())
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = SECRET
    KEY.write_text(json.dumps(key))
    cli("build")
    assert SECRET not in published()
    assert "8 concepts to cite and 2 questions to decline" in published()
    Path("bundlegate.toml").write_text("[site]\nanswer_keys = true\n")
    cli("build")
    assert SECRET in published()


def test_a_finding_about_a_malformed_key_does_not_quote_it(cli, examples):
    KEY.write_text(json.dumps({"unanswerable": [{"question": "?", "anchors": [SECRET.upper()]}]}))
    assert SECRET in cli("lint").out.lower()
    cli("build")
    assert SECRET not in published()
