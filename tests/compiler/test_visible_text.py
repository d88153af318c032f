import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.base.visible_text import visible_text
from tests.support import concept, index, write_files

HIDDEN = [
    "<!-- SECRET -->",
    "a <!-- one\nSECRET --> b",
    "> <!--\n> SECRET\n> -->",
    "<script>\n\nSECRET\n\n</script>",
    "a <style>SECRET</style>",
    "<template><template></template>SECRET</template>",
    "<svg><textarea>SECRET</textarea></svg>",
    "<template><style></template>SECRET</style></template>",
    "<script>if (a<b) SECRET</script>",
    "<?php SECRET ?>",
    "<![CDATA[ SECRET ]]>",
    '<div data-x="a > SECRET">b</div>',
    "a <SECRET words> b",
    "[//]: # (SECRET)",
    "[x]: a.md\n[x]: SECRET",
    "- a\n\n  [x]: <>\n  'SECRET'\n- b",
    "- [x]: # (SECRET)\n  a",
    "[^1]: [x]: # (SECRET)",
    '[a](a.md "SECRET")',
    "[a][SECRET]\n\n[SECRET]: a.md",
    "![SECRET](https://example.org/a.png)",
    "| a |\n|---|\n| b | SECRET |",
    "```python SECRET\nb\n```",
    "a" + "".join(chr(0xE0000 + ord(letter)) for letter in "SECRET"),
]


@pytest.mark.parametrize("hidden", HIDDEN)
def test_a_model_reads_nothing_that_the_page_hides(cli, hidden):
    body = f"Før.\n\n{hidden}\n\nAfter.\n"
    write_files("b", {"index.md": index("a.md") + "\n" + body, "a.md": concept(body)})
    context = cli("context", "b").out
    assert "secret" not in context.lower()
    assert max(context) < "\U000e0000"
    assert context.count("Før.") == context.count("After.") == 2
    assert visible_text(body).split("\n").index("After.") == body.split("\n").index("After.")


def test_a_comment_left_open_hides_the_markdown_after_it():
    assert visible_text("<div>\n<!--\n\nSECRET\n") == "<div>\n\n\n\n"


@pytest.mark.parametrize(
    "shown",
    [
        "`<!-- a -->` and 1 < 2 > 0, <https://example.org>",
        "```html\n<!-- a -->\n[x]: y\n```\n\n    <script>\n",
        "| a | b |\n|---|--:|\n| 1 \\| 2 | [c](c.md) |\n| 3 |\n",
        "a[^1]\n\n[^1]: Note [b]: c.\n\n- [ ] d\n\n> [!NOTE]\n> e",
        '<table><tr><td colspan="2">10<sup>3</sup><br>m</td></tr></table>',
    ],
)
def test_what_the_page_shows_stays_as_written(shown):
    assert visible_text(shown) == shown


def test_a_link_keeps_its_address_when_its_definition_goes():
    assert (
        visible_text("[*å*][r] [r] [][r]\n\n[r]: a.md 't'") == "[*å*](a.md) [r](a.md) [](a.md)\n\n"
    )


PIECES = re.findall(
    r"<!--|-->|</?\w+>|\]:|\S", "<!-- --> <b> <script> </script> < > [ ] ]: ( ) | ! å"
)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*PIECES, "\n", "\n\n", " ", '"', "- ", "```", "\n|-|\n", "[^a]"])))
def test_every_line_keeps_its_number(pieces):
    text = "".join(pieces)
    assert visible_text(text).count("\n") == text.count("\n")


@pytest.mark.parametrize("fields", [{"status": "deprecated"}, {"superseded_by": "index.md"}])
def test_the_context_says_that_a_concept_no_longer_holds(cli, fields):
    write_files("b", {"index.md": index("a.md"), "a.md": concept(**fields)})
    assert "## reference: a (deprecated or superseded)\n" in cli("context", "b").out
