"""Seeded damage to text and to JSON. `chance` is a `random.Random`."""

import json
import re

MARKDOWN = (
    *"[]()<>{}#*&!|`\\:?%-\"'\t\r\n\0\x1b\x85\u2028\ufeff\u0301ß٣²😀",
    *("---\n", "\n---\n", "```", "<!--", "[^1]", "[^1]: ", "[a]: <", "&#0;", "&#xD800;", "\n# "),
    *(f"[a]({to})" for to in ("%00", "%ff", "..", "/", "#", "//[", "a b.md", "x" * 300, "\\")),
    *(f"![a]({to})" for to in ("index.md", ".", "http://[", "mandate.json", "%2e%2e/x")),
    *("\n> " * 3, "\n| a |\n|-|\n| ", "\n- [ ] ", "<a id=", "<a href='http://['>", "{{TODO"),
)
KEYS = (  # noqa: SIM905
    "type title description tags sources status superseded_by stale_after generated verified ref"
    " dimension bundle_id derived_from decision realization_rate affected_codes claimed_saving_nok"
).split()
YAML = (
    *("", "~", "[]", "{}", "[[a]]", "{[a]: b}", "&a [*a]", "*b", "!!binary x", "|", "verdict"),
    *('"\\0"', '"\\ud800"', '"a\\nb"', "nan", "1e999999999", "-0", "٣", "²", "9" * 5000, "../x"),
    *("0001-01-01T00:00+23:59", "9999-12-31T23:59:59-23:59", "٢٠٢٧-٠١-٠١", "[{resource: '//['}]"),
    *("{by: a/b, at: 0000-00-00}", f"{{path: {'x' * 5000}.md, sha256: a}}", "[{resource: '\\0'}]"),
)
JSON = (
    *("null", "true", "[]", "{}", "[[]]", '{"": {}}', "[1, 2]", "[0, 0]", '""', '" "', '"../x"'),
    *("0", "-0", "-1", "0.5", "1e18", "9.99e18", "1e-18", "1e999999999", "0e999999999", "NaN"),
    *("0e-999999999", "-Infinity", "9" * 5000, "0." + "3" * 5000, "[" * 300 + "]" * 300),
    *('"\\ud800"', '"\\u0000"', '"a\\nb"', '{"\\udc00": 1}', f'"{"x" * 5000}"'),
)


def spliced(chance, text, pieces=MARKDOWN):
    for _ in range(chance.randint(1, 6)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice(pieces) + text[at + chance.choice((0, 0, 1, 9)) :]
    return text


def damaged_markdown(chance, text):
    if chance.random() < 0.4:
        return spliced(chance, text)
    for key in chance.sample(KEYS, 3):
        text = re.sub(rf"(?m)^{key}:.*\n(?: .*\n)*", "", text)
        text = text.replace("---\n", f"---\n{key}: {chance.choice(YAML)}\n", 1)
    return text


def damaged_json(chance, text):
    """Mostly still JSON, so that the damage gets past the syntax."""
    if chance.random() < 0.1:
        return spliced(chance, text)
    data = json.loads(text)
    holder, key = chance.choice(list(_places(data)))
    holder[key] = "HERE"
    return json.dumps(data, indent=1).replace('"HERE"', chance.choice(JSON))


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])
