"""No page of the Norwegian site holds a word of our English."""

import json
import re
import shutil
import tomllib
from pathlib import Path

from bundlegate.formats.mcp_config import McpServer
from bundlegate.formats.profile import Profile
from tests.site.crawl import Html, content
from tests.site.every_page import PAGES, build_every_kind_of_page
from tests.site.phrases import PACKAGE
from tests.support import REPOSITORY, write_files

NOT_PROSE = re.compile(r"(?s)<(script|code|svg|math)\b.*?</\1>")
LABELS = "title", "aria-label", "placeholder", "alt", "data-label"
NAMES = re.compile(r"[\w./-]*\w[./_-]\w[\w./-]*\.\w+|[\w-]*\w[_-]\w[\w-]*")  # files and ids


def words(text):
    return set(re.findall(r"\b[^\W\d]{2,}\b", NAMES.sub(" ", text).lower()))


def english_words():
    """The words that the translations replace, and that no Norwegian phrase uses."""
    english, norwegian = set(), set()
    for file in (PACKAGE / "translations").glob("nb*.toml"):
        for phrase, translation in tomllib.loads(file.read_text("utf-8")).items():
            english |= words(re.sub("{.*?}", " ", phrase))
            norwegian |= words(re.sub("{.*?}", " ", translation))
    return english - norwegian


def test_no_kind_of_page_has_an_english_word_of_ours(cli, examples):
    shutil.copytree(REPOSITORY / "tests/cli/format_1/ledger/outbox", "ledger/outbox")
    site = build_every_kind_of_page(cli, examples, "nb")
    assert "Grunnlaget har ingen tall" in content(site / "_site/runs/scripted/index.html").text
    files = set(site.rglob("*.html"))
    assert files >= {site / f"{name}.html" for name in PAGES}
    concepts = "\n".join(file.read_text("utf-8") for file in examples.rglob("*.md"))
    bundles_own = words(re.sub(r"\w+:", " ", concepts))  # without the frontmatter's keys
    bundles_own |= {"scripted", "stated", "price"}  # run ids and an input's name, in format 1
    english, found = english_words() - bundles_own, {}
    assert {"the", "year", "saving"} <= english
    for file in files:
        html = file.read_text("utf-8")
        page = Html(NOT_PROSE.sub("", html).replace("<", " <"))
        labels = (each.get(name) or "" for _, each in page.elements for name in LABELS)
        text = " ".join([page.text, *labels])
        for word in words(text) & english:
            near = re.findall(rf"(?i).{{0,40}}(?<![a-z]){word}(?![a-z]).{{0,40}}", text)[:1]
            found[word] = f"{word} in {file.relative_to(site)}: {near}"
    assert not found, "\n".join(found.values())


def test_a_runs_contacts_are_worded_in_norwegian(cli, record_run):
    record_run()
    tools = McpServer(name="priser", transport="stdio", command=("hent",), allowed_tools=("pris",))
    azure = Profile(name="p", base_url="https://a.example/v1", model="liten", auth="entra")
    record = Path("ledger/outbox/run-001-runconfig.json")
    config = json.loads(record.read_text("utf-8"))
    config["announcement"]["contacts"] = [*azure.contacts(), tools.contact]
    write_files(".", {record: config, "bundlegate.toml": "site.language = 'nb'"})
    assert cli("build").code == 0
    assert (
        "liten via https://a.example/v1; Microsoft Entra, for innlogging;"
        " MCP-tjeneren priser via programmet hent (pris)"
    ) in content("build/site/_site/runs/run-001/index.html").text
