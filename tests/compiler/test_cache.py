import os
import shutil
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.compiler.load import documents
from bundlegate.compiler.load.bundle import load_bundle
from bundlegate.compiler.load.cache import Cache
from bundlegate.compiler.load.document import parse_document
from tests.support import EXAMPLES, REPOSITORY, concept, index, project, write_files

START = {
    **{f"bundles/p/{name}": content for name, content in project().items()},
    "bundles/p/index.md": index("project.md", "a.md", "s/b.md#h"),
    "bundles/p/a.md": concept("[b](s/b.md)"),
    "bundles/p/s/b.md": concept("# H\n"),
    "contexts/c/bundle.txt": "name: p\nbundle_id: p",
    "contexts/c/mandate.json": {
        "objective": "O",
        "approaches": [{"id": "x", "label": "X", "affected_codes": ["EL"]}],
    },
    "contexts/c/fasit.json": {"unanswerable": [{"question": "Q", "anchors": ["pris"]}]},
    "bundlegate.toml": "lint.rules.stale = 'error'",
}
PAGES = st.sampled_from([f"bundles/p/{name}.md" for name in ("index", "a", "c", "s/b", "s/a")])
# Several are of one size, so that only their content tells them apart.
TEXTS = [concept(body) for body in ("[x](a.md)", "[x](c.md)", "# H\npris\n", "# G\nris \n")]
TEXTS += ["---\n", "", concept(stale_after="2020-01-01"), concept(type="verdict")]
# These share their frontmatter, which has faults, and so does the body of the last.
TEXTS += [concept(body, status="x", title="{{FILL IN}}") for body in ("A\n", "{{FILL IN}}\n")]
OTHERS = [
    ("bundles/p/cost-baseline.json", project({"EL": (100_000, 1.0)})["cost-baseline.json"]),
    ("bundles/p/cost-baseline.json", project({"XX": (300_000, 1.0)})["cost-baseline.json"]),
    ("bundles/p/cost-baseline.json", project(max_saving_share=1e-9)["cost-baseline.json"]),
    ("contexts/c/fasit.json", {"unanswerable": [{"question": "Q", "anchors": ["text"]}]}),
    ("contexts/c/mandate.json", "{"),
    ("bundlegate.toml", "lint.rules.stale = 'off'"),
]
STEPS = st.one_of(
    st.tuples(st.just("write"), PAGES, st.sampled_from(TEXTS)),
    st.sampled_from(OTHERS).map(lambda other: ("write", *other)),
    st.tuples(st.just("rename"), PAGES, PAGES),
    st.tuples(st.just("delete"), PAGES, st.none()),
)


@pytest.mark.parametrize("clock_tick", [documents.CLOCK_TICK_SECONDS, 0.02])
@settings(max_examples=25)
@given(st.lists(STEPS, min_size=1, max_size=6))
def test_cached_and_uncached_results_are_equal(cli, monkeypatch, clock_tick, steps):
    monkeypatch.setattr(documents, "CLOCK_TICK_SECONDS", clock_tick)
    shutil.rmtree("bundles", ignore_errors=True)
    write_files(".", START)
    for action, path, argument in steps:
        time.sleep(0.025)  # past the short tick, so that file times are trusted
        cli("lint")
        if action == "write":
            write_files(".", {path: argument})
        elif action == "delete":
            Path(path).unlink(missing_ok=True)
        elif Path(path).exists():
            Path(path).replace(argument)
        uncached = cli("lint", "--format", "json", "--no-cache")
        assert [cli("lint", "--format", "json") for _ in range(2)] == [uncached] * 2


def test_recalled_documents_equal_parsed_ones(cache_folder):
    root, cache = EXAMPLES / "veglys-fv-soer", Cache(cache_folder, time.time())
    load_bundle(root, cache=cache)
    assert repr(load_bundle(root, cache=cache).documents) == repr(load_bundle(root).documents)


def test_an_earlier_parse_never_changes_the_result():
    for before, after in product(map(str.encode, TEXTS), repeat=2):
        earlier = parse_document("a.md", before)
        assert parse_document("a.md", after, earlier) == parse_document("a.md", after)


def test_an_edit_within_one_clock_tick_is_seen(cli, monkeypatch):
    page = write_files("b", {"index.md": "[x](a.md)", "a.md": concept()}) / "index.md"
    frozen, real_stat = page.stat(), os.stat
    monkeypatch.setattr(os, "stat", lambda f, **k: frozen if f == str(page) else real_stat(f, **k))
    assert cli("lint", "b", "--strict").code == 0
    page.write_text("[x](b.md)")
    assert cli("lint", "b", "--strict").code == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:40] + b[:39:-1]])
def test_a_corrupt_cache_is_harmless(cli, cache_folder, damage):
    write_files(".", START)
    expected = cli("lint")
    files = list(cache_folder.iterdir())
    assert files
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert cli("lint") == expected


def test_a_cache_that_cannot_be_written_is_harmless(cli, monkeypatch, cache_folder):
    write_files(".", START)
    expected = cli("lint", "--no-cache")
    assert not any(cache_folder.iterdir())
    monkeypatch.setenv("BUNDLEGATE_CACHE_DIR", "bundlegate.toml/cache")
    assert cli("lint") == expected


def test_a_lint_after_an_edit_to_a_body_imports_nothing_heavy(cli, examples):
    lint = "main(['lint', 'bundles/tunnelkrav'])"
    script = f"import sys; from bundlegate.cli.main import main; {lint}; print(*sys.modules)"
    for _ in range(2):
        with open("bundles/tunnelkrav/index.md", "a") as page:
            page.write("\nMore.\n")
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "0 errors" in done.stdout
    heavy = {"pydantic", "yaml", "tomllib", "numpy", "rich", "bundlegate.compiler.explanations"}
    assert not heavy & set(done.stdout.split())


def test_pre_commit_stops_a_commit_that_only_deletes_a_linked_file(git, monkeypatch, cache_folder):
    """The hooks as published, but run from this environment so that nothing is downloaded."""
    published = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    hooks = [hook | {"language": "system"} for hook in published]
    assert [hook["id"] for hook in hooks] == ["bundlegate-lint", "bundlegate-fix"]
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(cache_folder / "pre-commit"))
    write_files(
        ".", START | {".pre-commit-config.yaml": {"repos": [{"repo": "local", "hooks": hooks}]}}
    )
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True)
    git("add", "--all")
    git("commit", "--message", "add")
    git("rm", "bundles/p/a.md")
    stopped = git("commit", "--message", "delete", check=False)
    assert stopped.returncode == 1
    assert stopped.stderr.count("[broken-link] 'a.md' does not exist") == len(hooks)


@pytest.mark.parametrize("more", ["", "More."])
def test_an_edit_that_keeps_the_size_and_the_crc_is_parsed_again(more):
    earlier = parse_document("a.md", concept(title="plumless").encode())
    edited = (concept(title="buckeroo") + more).encode()
    assert parse_document("a.md", edited, earlier).title == "buckeroo"
