from itertools import product
from statistics import mean
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import relevance
from bundlegate.reading.ranking import Fields, Ranking
from bundlegate.reading.search import SearchIndex
from tests.support import concept, index, write_files


def ranked(query, *bodies):
    return [bodies[row] for row in Ranking(Fields(body=b) for b in bodies).rank(query).rows]


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("viftene", "en vifte", "en vinter"),
        ("kalibrering", "den kalibreres", "den kalkes"),
        ("vifter", "en vifte", "to minutter"),
        ("retried", "three retries", "three retorts"),
        ("tunnelvask", "vask av tunnelen", "tining av rør"),
        ("armatur", "tunnelarmaturene", "armering"),
        ("file system", "a filesystem", "a folder"),
        ("BLÅBÆR", normalize("NFD", "blåbær"), "blabar"),
        ("12.1", "prosess 12.1.", "prosess 12.10, 1.12 og 12 1"),
        ("10.4.3-2", "Krav 10.4.3—2", "Krav 10.4.3—12 og 10.4.2—3"),
        ("2024", "årene 2020–2024", "20240"),
        ("hvor er det salt", "salt", "hvor er det"),
    ],
)
def test_what_a_query_finds(query, wanted, other):
    assert ranked(query, other, wanted) == [wanted]


def test_a_part_of_very_many_compounds_is_still_found_as_a_word():
    compounds = " ".join("tunnel" + "".join(end) for end in product("bcdfghjkl", repeat=3))
    found = ranked("tunnelvask", "vask av bilen", "vask av tunnelen", compounds)
    assert found[0] == "vask av tunnelen"


def test_the_closer_match_comes_first():
    assert ranked("12.1", "12.1.3", "12.1") == ["12.1", "12.1.3"]
    assert ranked("lys", "lysmast", "lyset", "lys") == ["lys", "lyset", "lysmast"]
    assert ranked("VEGLYS-EL", "EL-VEGLYS", "VEGLYS-EL")[0] == "VEGLYS-EL"


def test_the_snippet_is_the_line_that_matched_in_another_form(cli):
    body = "Innledning.\n\nHer står tunnelviftene, jf. 10.4.3—2.\n"
    bundles = relevance.readable_bundles(
        [write_files("b", {"index.md": index("a.md"), "a.md": concept(body)})]
    )
    for query in ("vifte", "10.4.3-2"):
        [hit] = SearchIndex(bundles).search(query, 1).hits
        assert hit.snippet == "Her står tunnelviftene, jf. 10.4.3—2."


@given(st.text() | st.text('ab1.·"*:( -ß'))
def test_no_query_is_syntax(text):
    assert set(ranked(text, text, "")) <= {text}
    assert Ranking([]).rank(text).rows == []


@pytest.mark.parametrize("collection", ["norwegian", "english"])
def test_recall_at_10_on_the_tuning_queries(cli, tmp_path, corpus, collection):
    """The held-out queries stay out of the tests, so that no change is made to pass them."""
    if collection == "english":
        folders = list(map(corpus, relevance.ENGLISH_CORPORA))
    else:
        folders = [relevance.write_norwegian(tmp_path / "krav")]
    asked = relevance.queries("tuning", collection)
    results = relevance.results(relevance.readable_bundles(folders), asked)
    assert mean(result.recall(10) for result in results) >= 0.9
