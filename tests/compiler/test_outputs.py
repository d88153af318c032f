import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from tests.support import EXAMPLES, concept, index, project, write_files

AWKWARD = "å, b:%.md"
FILES = project() | {
    "index.md": index("project.md", "project.md#nowhere"),
    AWKWARD: concept("😀 [x](<[a](b)%0A.md>)"),
}


def test_text_shows_the_source_line_and_folds_a_long_run(cli):
    out = cli("lint", write_files("b", {"index.md": index(*(f"{n}.md" for n in range(40)))})).out
    assert "b/index.md:3:3: warning [broken-link] '0.md' does not exist.\n" in out
    assert "    3 | - [link](0.md)\n      |   ^\n" in out
    assert "… and 35 more of 40 broken-link" in out


def test_annotations_are_escaped_and_put_errors_first(cli):
    result = cli("lint", write_files("b", FILES).resolve(), "--format", "github")
    *commands, summary = result.out.splitlines()
    assert result.code == 1
    assert [line.split()[0] for line in commands] == ["::error", "::error", "::warning"]
    assert commands[1].startswith(
        "::error file=b/å%2C b%3A%25.md,line=4,col=3,title=broken-link"
        "::'[a](b)%250A.md' does not exist.%0ACreate"
    )
    assert summary.startswith("2 errors and 1 warning")


def test_sarif_holds_every_finding_with_its_rule(cli):
    log = cli("lint", write_files("b", FILES), "--format", "sarif").json
    (run,) = log["runs"]
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    assert log["version"] == "2.1.0"
    assert [result["level"] for result in results] == ["error", "error", "warning"]
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in results)
    assert results[1]["message"]["text"].startswith(r"'\[a\](b)")
    assert results[1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "b/%C3%A5%2C%20b%3A%25.md"},
        "region": {"startLine": 4, "startColumn": 3},
    }


@pytest.mark.parametrize("name", ["cost-baseline", "validator-input", "mandate", "fasit"])
def test_a_schema_accepts_the_examples_and_refuses_an_unknown_key(cli, name):
    validator = Draft202012Validator(cli("schema", name).json)
    files = [json.loads(path.read_bytes()) for path in EXAMPLES.rglob(f"{name}.json")]
    assert files
    for content in files:
        validator.validate(content | {"$schema": "x"})
        assert not validator.is_valid(content | {"typo": 1})


def test_the_settings_schema_describes_tables(cli):
    validator = Draft202012Validator(cli("schema", "settings").json)
    validator.validate(tomllib.loads("lint.rules.stale = 'off'\nsite.title = 'T'"))
    assert not validator.is_valid(tomllib.loads("lint.exlude = []"))


def test_schemas_replace_only_schemas(cli):
    assert [cli("schema", "--out", "schemas").code for _ in range(2)] == [0, 0]
    for path in Path("schemas").iterdir():
        Draft202012Validator.check_schema(json.loads(path.read_bytes()))
    mine = write_files("schemas", {"mandate.schema.json": "mine"}) / "mandate.schema.json"
    assert (cli("schema", "--out", "schemas").code, mine.read_text()) == (1, "mine")
