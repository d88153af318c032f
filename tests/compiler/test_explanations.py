"""Each rule's page is its failing and its passing case."""

import re
from pathlib import Path

import pytest

from bundlegate.compiler.rules.catalogue import LEVELS
from tests.support import REPOSITORY, concept, index, project, write_files

EXAMPLE_FILE = re.compile(r"^`([^`]+)`(?: is absent\.|([^\n]*):\n\n```\w+\n(.*?)```)", re.M | re.S)
NUMBERS = {
    name: content | {"project_id": "OFFICE"}
    for name, content in project().items()
    if name.endswith(".json")
}
REPOSITORY_FILES = {
    "bundles/office/index.md": index("lamps.md"),
    "bundles/office/lamps.md": concept(),
    **{f"bundles/office/{name}": content for name, content in NUMBERS.items()},
    "bundles/standard/index.md": "---\nbundle_id: standard-2024\n---\n" + index("light.md"),
    "bundles/standard/light.md": concept(),
    "contexts/tunnel/bundle.txt": "name: standard\nbundle_id: standard-2024\n",
    "contexts/tunnel/mandate.json": {"objective": "O", "approaches": [{"id": "dim", "label": "D"}]},
    **{f"contexts/tunnel/{name}": content for name, content in NUMBERS.items()},
}


def rules_fired_by(cli, rule, heading):
    section = cli("explain", rule).out.split(f"### {heading}\n")[1].split("\n### ")[0]
    files = {}
    for path, note, text in EXAMPLE_FILE.findall(section):
        if repeated := re.search(r"repeated (\d+) times", note):
            text += text.splitlines(keepends=True)[-1] * int(repeated[1])
        files[path] = text.encode("cp1252" if "Windows-1252" in note else "utf-8") or None
    assert files
    write_files(Path(), REPOSITORY_FILES | files)
    return {finding["rule"] for finding in cli("lint", "--format", "json").json["findings"]}


@pytest.mark.parametrize("rule", LEVELS)
def test_the_bad_example_breaks_its_rule_and_no_other(cli, rule):
    assert rules_fired_by(cli, rule, "Bad") == {rule}


@pytest.mark.parametrize("rule", LEVELS)
def test_the_good_example_breaks_no_rule(cli, rule):
    assert rules_fired_by(cli, rule, "Good") == set()


def test_the_rule_reference_is_current(cli):
    """To renew it: bundlegate explain --all > docs/rules.md"""
    assert (REPOSITORY / "docs/rules.md").read_text(encoding="utf-8") == cli("explain", "--all").out


def test_explain_lists_the_rules_and_suggests_one(cli):
    assert [line.split()[0] for line in cli("explain").out.splitlines()] == list(LEVELS)
    result = cli("explain", "brokenlink")
    assert result.code == 2
    assert "Did you mean 'broken-link'?" in result.err
