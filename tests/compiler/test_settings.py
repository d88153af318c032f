import zipfile

import pytest

from tests.support import concept, index, project, write_files

FAULTY = project() | {"old/lost.md": concept(), "lost.md": concept()}


def lint_with(cli, settings, files=FAULTY):
    write_files("bundles/p", files)
    write_files(".", {"bundlegate.toml": settings})
    return cli("lint", "--format", "json")


def levels(result):
    return {f["path"].removeprefix("bundles/p/"): f["severity"] for f in result.json["findings"]}


def test_a_lowered_rule_passes_unless_lint_is_strict(cli):
    lowered = '[lint.rules]\nunreachable = "warning"'
    assert lint_with(cli, "").code == 1
    assert lint_with(cli, lowered).code == 0
    assert cli("gate", "--no-site", "--strict").code == 1
    assert lint_with(cli, "[lint]\nstrict = true\n" + lowered).code == 1
    assert cli("gate", "--no-site").code == 1


@pytest.mark.parametrize(
    "pattern",
    ["old", "old/", "bundles/*/old", "./bundles/p/old/**", "**/o?d/*.md", r"bundles\p\old"],
)
def test_a_level_can_hold_for_some_paths_and_the_summary_counts_what_it_silences(cli, pattern):
    result = lint_with(cli, f"[lint.paths.'{pattern}']\nunreachable = 'off'")
    assert (levels(result), result.json["silenced"]) == ({"lost.md": "error"}, 1)
    assert "the settings silence 1 finding" in cli("lint").out


def test_the_last_matching_pattern_wins(cli):
    settings = "[lint.paths]\n'*.md'.unreachable = 'off'\nold.unreachable = 'warning'"
    assert levels(lint_with(cli, settings)) == {"old/lost.md": "warning"}


def test_excluded_paths_are_counted_and_reach_no_artefact(cli):
    write_files("bundles/draft", {"index.md": "---\n"})
    result = lint_with(cli, "lint.exclude = ['lost.md', 'bundles/draft']")
    assert result.code == 0
    assert result.json["excluded"] == [
        "bundles/draft",
        "bundles/p/lost.md",
        "bundles/p/old/lost.md",
    ]
    assert "the settings exclude 3 paths" in cli("build", "--no-site").out
    assert not any("lost" in name for name in zipfile.ZipFile("build/artefacts/p.zip").namelist())


def test_a_link_to_an_excluded_file_says_so(cli):
    files = FAULTY | {"index.md": index("project.md", "lost.md", "old/lost.md")}
    (finding,) = lint_with(cli, "lint.exclude = ['old']", files).json["findings"]
    assert "'old/lost.md' is excluded by the settings" in finding["message"]


def test_silencing_a_missing_baseline_does_not_make_a_bundle_run_ready(cli):
    files = project() | {"cost-baseline.json": None, "mandate.json": {"objective": "Save"}}
    result = lint_with(cli, "lint.rules.missing-cost-baseline = 'off'", files)
    assert (result.code, result.json["bundles"][0]["run_ready"]) == (0, False)
    assert "not runnable: it has no cost-baseline.json" in cli("gate", "--no-site").out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[lint]\nexlude = []", "unknown key 'lint.exlude'. Did you mean 'exclude'?"),
        ("lint.rules.stail = 'off'", "unknown rule 'stail'. Did you mean 'stale'?"),
        ("lint.rules.stale = 'quiet'", "must be 'error', 'warning' or 'off'"),
        ("lint.paths.old.invalid-numbers = 'off'", "'invalid-numbers' cannot be lowered"),
        ("lint.exclude = ['bundles']", "leaves out all of it"),
        ("roots = ['absent']", "absent does not exist"),
        ("[lint", "is not valid TOML"),
    ],
)
def test_bad_settings_are_refused_every_time(cli, settings, message):
    for result in (lint_with(cli, settings), cli("lint")):
        assert result.code == 1
        assert message in result.err
