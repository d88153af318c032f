"""What counts as a command in a comment."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.github.authored_lines import authored_lines
from bundlegate.github.commands import Help, Judge, Promote, Run, commands_in

ID = "c91cb2fe1aa139a9"


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("/bundlegate run", Run()),
        ("Looks right to me.\r\n  /BundleGate  RUN\r\nThanks", Run()),
        ("/bundlegate\u00a0run VEGLYS-FV-SØR", Run("VEGLYS-FV-SØR")),
        ("/bundlegate run 1F3A9C0", Run("", "1f3a9c0")),
        ("/bundlegate run `tunnel` 1f3a9c0", Run("tunnel", "1f3a9c0")),
        ("> earlier\n\n/bundlegate run\n--\nSent from my phone", Run()),
        ("<details>\n\nlog\n\n</details>\n\n/bundlegate run", Run()),
        (f"/bundlegate promote {ID.upper()}", Promote(ID)),
        (
            f"/verdict {ID} reject Nei\r\n{'_' * 32}\r\nFra: bot\r\n\r\n/bundlegate run",
            Judge(ID, "reject", "", "Nei"),
        ),
        (f"/verdict {ID} approve", Judge(ID, "approve", "", "")),
        (f"/verdict {ID} approve 2500 points", Judge(ID, "approve", "", "2500 points")),
        (f"/Verdict `{ID}` Adjust 0,81", Judge(ID, "adjust", "0,81", "")),
        (f"/verdict {ID} adjust 81 %, målt i fjor", Judge(ID, "adjust", "81 %", "målt i fjor")),
        (
            f"/verdict {ID} reject: 2*3*4\n*og* mer\n\nHei",
            Judge(ID, "reject", "", "2*3*4\n*og* mer"),
        ),
    ],
)
def test_commands_as_people_type_them(body, command):
    assert [(type(found), found) for found in commands_in(body)] == [(type(command), command)]


@pytest.mark.parametrize(
    "body",
    [
        "> /bundlegate run",
        "> She wrote:\n/bundlegate run",
        "```\n/bundlegate run\n```",
        "~~~ sh\n/bundlegate run",
        "- step\n  ```\n  /bundlegate run\n  ```",
        "    /bundlegate run",
        "`/bundlegate run` starts one",
        "Try `this\n/bundlegate run\n` later",
        "<!--\n\n/bundlegate run\n\n-->",
        "Hidden <!--\n/bundlegate run\n-->",
        "<blockquote>\n\n/bundlegate run\n\n</blockquote>",
        "<blockquote><!-- </blockquote> -->\n\n/bundlegate run",
        "<pre>\n\n/bundlegate run\n\n</pre>",
        "Takk\r\n\r\nFra: github-actions[bot] ***@***.***>\r\nSendt: i dag\r\n\r\n/bundlegate run",
        "Thanks\n\n*From:* bot <notifications@github.com>\n\n/bundlegate run",
        "Should I say /bundlegate run now?",
        "/bundles/tunnel/index.md is wrong",
        f"Kari, please answer `/verdict {ID} approve` if you agree",
        "/deploy now",
    ],
)
def test_quoted_fenced_hidden_and_other_text_is_no_command(body):
    assert commands_in(body) == []


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("/bundelgate run", "Did you mean 'bundlegate'?"),
        (f"/verdikt {ID} approve", "Did you mean 'verdict'?"),
        ("/bundlegate rnu", "no such command"),
        ("/bundlegate promot 1", "Did you mean 'promote'?"),
        ("/bundlegate run a b", "at most one project"),
        ("/bundlegate promote", "by its id"),
        ("`/bundlegate run`", "without the backticks"),
        ("- /bundlegate run", "not in a list"),
        (f"Hei, ser bra ut. /verdict {ID} approve", "Start a new line"),
        ("/verdict approve", "id comes first"),
        (f"/verdict {ID} approved", "Did you mean 'approve'?"),
        (f"/verdict {ID} approve 0,81", "say adjust"),
        (f"/verdict {ID} adjust down", "0,81 or 81%"),
        (f"/verdict {ID} adjust 0,8-0,9", "0,81 or 81%"),
        (f"/verdict {ID} adjust 0, 81", "0,81 or 81%"),
        (f"/verdict {ID} reject", "Say why"),
        (f"/verdict {ID} reject <reason>", "Say why"),
    ],
)
def test_a_near_miss_gets_advice(body, advice):
    [command] = commands_in(body)
    assert isinstance(command, Help)
    assert advice in command.problem


PIECES = (
    *("/verdict", "/bundlegate", "run", "promote", "approve", "adjust", "reject", ID, "0,81"),
    *(" ", "    ", "\n", "\n\n", "\r", "\t", ">", "- ", "# ", "```", "`", "*", "[", "]", "\\"),
    *("<!--", "-->", "<pre>", "</pre>", "&amp;", "æ", "\u2028", "\0", "\ud800"),
)
bodies = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
reasons = st.text("abcæøå ,.", min_size=1).map(lambda words: f"x{words}".strip())


@given(bodies)
def test_nothing_quoted_or_fenced_is_a_command(body):
    commands_in(body)  # whatever it holds, it parses
    lines = f"/bundlegate run\n{body}".replace("\r", "\n").split("\n")
    assert commands_in("\n".join(f"> {line}" for line in lines)) == []
    assert commands_in("\n".join(["~~~~", *lines, "~~~~"])) == []


@given(st.lists(reasons, max_size=10), st.sampled_from(["\n", "\r\n", "\n\n", "  \n"]))
def test_every_verdict_in_a_comment_keeps_its_own_reason(words, between):
    body = between.join(f"/verdict {n:x} reject {reason}" for n, reason in enumerate(words))
    assert commands_in(body) == [Judge(f"{n:x}", "reject", "", w) for n, w in enumerate(words)]


def test_a_line_of_nested_lists_is_read_once():
    assert [line.text for line in authored_lines("1. " * 1000 + "a")] == ["a"]
