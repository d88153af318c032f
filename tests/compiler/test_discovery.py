import pytest

from tests.support import concept, index, project, write_files

FILES = {
    "bundles/a/index.md": index("sub/index.md"),
    "bundles/a/sub/index.md": index("x.md"),
    "bundles/a/sub/x.md": concept(),
    "bundles/group/b/only-a-concept.md": concept(),
    "bundles/.hidden/index.md": "",
    "bundles/README.md": "Not a concept.",
    "empty/notes.txt": "",
}


@pytest.mark.parametrize(
    ("paths", "found"),
    [
        ([], ["bundles/a", "bundles/group/b"]),
        (["bundles/a", "bundles/a/", "bundles/a/index.md"], ["bundles/a"]),
        (["bundles/a/sub/x.md"], ["bundles/a"]),
        (["bundles/a/sub"], ["bundles/a/sub"]),
    ],
)
def test_paths_mean_the_top_most_bundles(cli, paths, found):
    write_files(".", FILES)
    report = cli("lint", *paths, "--format", "json").json
    assert [bundle["path"] for bundle in report["bundles"]] == found


@pytest.mark.parametrize("paths", [[], ["empty"], ["empty/notes.txt"], ["absent"]])
def test_finding_nothing_is_an_error(cli, paths):
    write_files(".", {"empty/notes.txt": ""})
    result = cli("lint", *paths)
    assert result.code == 1
    assert "nothing to check" in result.err or "does not exist" in result.err


def test_a_bundle_in_the_usual_dot_folder_is_pointed_out(cli):
    write_files(".okf", {"index.md": "# Index\n"})
    assert "`bundlegate lint .okf`" in cli("lint").err
    assert cli("lint", ".okf").code == 0


def test_the_report_says_what_each_bundle_is(cli):
    write_files("bundles/p", project() | {"lost.md": concept()})
    write_files("bundles/r", {"index.md": "---\nbundle_id: std\n---\n"})
    keys = ("bundle_id", "bundle_id_source", "kind", "run_ready", "concepts", "reachable")
    bundles = cli("lint", "--format", "json").json["bundles"]
    assert [[bundle[key] for key in keys] for bundle in bundles] == [
        ["p", "folder", "project", False, 2, 1],
        ["std", "index", "reference", False, 0, 0],
    ]


def test_two_bundles_may_not_share_an_id(cli):
    write_files("bundles", {"a/index.md": "---\nbundle_id: B\n---\n", "b/index.md": ""})
    findings = cli("lint", "--format", "json").json["findings"]
    assert [finding["rule"] for finding in findings] == ["bundle-id-mismatch"] * 2
