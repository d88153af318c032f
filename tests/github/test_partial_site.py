"""The site of a large pull request holds what the change bears on, and every link lands."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from bundlegate.site.partial_site import SMALL_SITE
from tests.github.fake_github import git
from tests.github.hosted import OFFICE
from tests.site.crawl import dead_ends

NOTES = f"{OFFICE}/møter i år"


def note(number, body=""):
    return f"---\ntype: note\ntitle: Note {number}\ntags: [meeting]\n---\n# Sak\n\n{body}\n"


@pytest.fixture
def large(repo):
    numbers = range(SMALL_SITE)
    files = {f"{NOTES}/n{n}.md": note(n) for n in numbers}
    files[f"{NOTES}/n7.md"] = note(7, "[The next](n8.md)")
    files[f"{NOTES}/index.md"] = "".join(f"- [{n}](n{n}.md)\n" for n in numbers if n != 8)
    index = repo.read(f"{OFFICE}/index.md") + "\n[Notes](<møter i år/index.md>)\n"
    repo.commit("main", files | {f"{OFFICE}/index.md": index})
    return repo


def pages_of(job):
    site = Path(job.outputs["site"])
    return {p.relative_to(site).as_posix(): p.read_text("utf-8") for p in site.rglob("*.html")}


def notes_in(pages):
    return {name.rpartition("/")[2] for name in pages if "møter i år/" in name}


def test_it_draws_what_changed_broke_or_is_cited_and_links_the_rest_to_github(large, ci):
    edit = {f"{NOTES}/n1.md": note(1, "As in [the last](n2.md#sak).")}
    event = large.propose(edit)
    job = ci(event, site=True)
    pages = pages_of(job)
    assert notes_in(pages) == {"n1.html"}
    assert dead_ends(job.outputs["site"]) == []
    assert all("hold only what the change bears on" in page for page in pages.values())

    links = {link for page in pages.values() for link in re.findall(r'/blob/([^"]+)"', page)}
    assert f"{event.sha}/{NOTES}/n2.md#sak" in map(unquote, links)
    files = git(large.github.origin, "ls-tree", "-rz", "--name-only", event.sha).split("\0")
    assert {unquote(link).partition("/")[2].partition("#")[0] for link in links} <= set(files)

    memos = "".join(page for name, page in pages.items() if "/runs/gate-" in name)
    figures = re.findall(r'href="([^"]*)\?figure=', memos)
    assert figures
    assert all(address.startswith("../") for address in figures)

    broken = pages_of(ci(large.propose({f"{NOTES}/n8.md": None}), site=True))
    assert notes_in(broken) == {"n1.html", "n7.html"}


def test_a_full_site_and_a_push_draw_every_page(large, ci):
    for job in (ci(large.propose(), "--site=full", site=True), ci(large.push(), site=True)):
        pages = pages_of(job)
        assert len(notes_in(pages)) == SMALL_SITE + 1
        assert "hold only what" not in pages["index.html"]


def test_a_small_change_keeps_its_whole_site(repo, ci):
    pages = pages_of(ci(repo.propose(), site=True))
    assert any(name.endswith("/map.html") for name in pages)
    assert "hold only what" not in pages["index.html"]


def test_a_site_of_the_touched_bundles_does_not_pass_for_all_of_them(repo, ci):
    for event, is_told in ((repo.propose, True), (repo.push, False)):
        pages = pages_of(ci(event(), site=True))
        for name in ("index.html", "_site/portfolio.html"):
            assert ("does not touch are left out" in pages[name]) == is_told


def test_a_finding_in_a_file_that_is_not_drawn_opens_at_its_line_as_git_spells_it(large, ci):
    name = f"{NOTES}/pa\u030a.md"
    listed = large.read(f"{NOTES}/index.md") + "- [x](på.md)\n"
    large.commit("main", {name: note(0, "[x](n1.md#gone)"), f"{NOTES}/index.md": listed})
    event = large.propose({f"{NOTES}/n1.md": note(1, "New.")})
    pages = pages_of(ci(event, site=True))
    findings = pages["_site/bundles/bygg-energi-mikro/findings.html"]
    assert f'/blob/{event.sha}/{name}?plain=1#L8"' in unquote(findings)


def test_a_run_and_a_verdict_draw_their_memos_and_sources(large, ci):
    ci(large.propose())
    run = ci(large.comment("writer", "/bundlegate run"), site=True)
    verdict_id = re.search(r"/verdict (\w+)", large.said("pr1")[0])[1]
    verdict = ci(large.comment("writer", f"/verdict {verdict_id} reject Too hopeful"), site=True)
    for job in (run, verdict):
        assert dead_ends(job.outputs["site"]) == []
        assert notes_in(pages_of(job)) == set()
        assert any("/runs/pr1-" in name for name in pages_of(job))
    assert "Too hopeful" in "".join(pages_of(verdict).values())


def test_a_job_can_do_without_a_site(repo, ci):
    for event in (repo.propose, repo.push, lambda: repo.comment("writer", "/bundlegate run")):
        job = ci(event(), "--site=none", site=True)
        assert (job.code, "site" in job.outputs) == (0, False)
    assert "cannot go with" in ci(repo.push(), "--site=none", "--stage=site").log
