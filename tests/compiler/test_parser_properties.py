"""The frontmatter, link and JSON parsers, on input that nobody chose."""

import json
from decimal import Decimal
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.base.json_file import InvalidJson, parse_json
from bundlegate.compiler.load.document import parse_document
from bundlegate.formats.costs import Baseline

KEYS = "type title tags sources verified generated stale_after derived_from decision provenance"
YAML = [f"\n{key}: " for key in KEYS.split()] + [
    *("verdict", "[", "]", "{", "}", ": ", ", ", "\n", "\n  ", "- ", "&a ", "*a", "!!x ", "'", '"'),
    *(
        "|",
        "? ",
        "#",
        "\t",
        "å",
        "\x85",
        "\u2028",
        "\0",
        "by",
        "at",
        "0001-01-01",
        "---",
        "\\ud800",
    ),
]
MARKDOWN = [
    *(
        "[",
        "]",
        "(",
        ")",
        "](",
        "![",
        "a.md",
        "a b.md",
        "#",
        "# ",
        "\n",
        "\n\n",
        "`",
        "<",
        ">",
        " ",
    ),
    *("å", "😀", "|", "|-|", "[^1]", ": ", "%", "%ff", "../", "/", "\\", "&amp;", "- ", "=", "\t"),
]
JSON = [
    *("{", "}", "[", "]", ",", ":", '"items"', '"project_id"', '"EL"', '"quantity"', "\n", " "),
    *("1", "-1", "NaN", "1e999999999", "true", "null", '"', "\\", '"\\ud800"', '{"a":', "å"),
]


def soup(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@settings(max_examples=400)
@given(soup(YAML), soup(MARKDOWN))
def test_any_file_parses_with_every_position_inside_it(frontmatter, body):
    text = f"---{frontmatter}\n---\n{body}"
    document = parse_document("a.md", text.encode())
    for each in (*document.faults, *document.links, *document.spaced_links):
        assert 1 <= each.line <= text.count("\n") + 1
        assert each.column >= 1


@settings(max_examples=400)
@given(soup(MARKDOWN))
def test_a_link_is_placed_on_its_opening_bracket(body):
    document, lines = parse_document("a.md", body.encode()), body.split("\n")
    for link in (*document.links, *document.spaced_links):
        assert lines[link.line - 1][link.column - 1] in "[!<"


@given(st.binary(max_size=60))
def test_bytes_that_are_not_utf8_are_reported(content):
    is_utf8 = content.decode(errors="replace").encode() == content
    assert parse_document("a.md", content).is_unreadable != is_utf8


@given(soup(YAML), soup(MARKDOWN), st.sampled_from(["\r\n", "\r"]))
def test_line_endings_and_a_bom_change_nothing(frontmatter, body, ending):
    text = f"---{frontmatter}\n---\n{body}"
    saved = "\ufeff" + text.replace("\n", ending)
    assert parse_document("a.md", saved.encode()) == parse_document("a.md", text.encode())


@given(st.text("abæØ ()[]%#?&+'", min_size=1), st.text("aå😀 ", max_size=9))
def test_an_encoded_link_leads_to_its_file(name, before):
    content = f"x\nx{before}[t]({quote(name)}.md#part)".encode()
    (link,) = parse_document("d/a.md", content).links
    assert link[1:5] == (f"d/{name}.md", "part", 2, len(before) + 2)


@settings(max_examples=400)
@given(soup(JSON))
def test_any_json_is_refused_on_one_of_its_lines(text):
    with pytest.raises(InvalidJson) as invalid:
        parse_json("f", text.encode(), Baseline)
    assert all(1 <= problem.line <= text.count("\n") + 1 for problem in invalid.value.problems)


@given(
    st.dictionaries(st.text('Aå"\\{}[],: ', min_size=1), st.integers(0, 10**15), min_size=1),
    st.sampled_from(["-1", "NaN", '"1"', '1, "quantity": 1']),
    st.data(),
)
def test_amounts_stay_exact_and_a_bad_one_names_its_line(cents, bad, data):
    def parse(amounts):
        lines = (
            f'{json.dumps(c)}: {{"quantity": {a}, "unit_cost": 1}}' for c, a in amounts.items()
        )
        text = '{"project_id": "P", "items": {\n' + ",\n".join(lines) + "}}"
        return parse_json("f", text.encode(), Baseline).value

    amounts = {code: Decimal(amount) / 100 for code, amount in cents.items()}
    assert {code: line.quantity for code, line in parse(amounts).items.items()} == amounts
    code = data.draw(st.sampled_from(list(amounts)))
    with pytest.raises(InvalidJson) as invalid:
        parse(amounts | {code: bad})
    assert [problem.line for problem in invalid.value.problems] == [list(amounts).index(code) + 2]
