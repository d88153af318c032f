"""What each kind of page says."""

import json
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from bundlegate.compiler.rules.catalogue import LEVELS
from bundlegate.formats.reasons import WORDING
from bundlegate.site import labels
from tests.models.server import ModelServer
from tests.site.crawl import content, dead_ends
from tests.site.phrases import PACKAGE, english_phrases, lint_phrases
from tests.site.scripted import DIMMING
from tests.support import concept, index, project, write_files


def says(file, *phrases):
    text = content(file).text
    assert [phrase for phrase in phrases if phrase not in text] == [], text


def test_the_front_page_and_a_bundles_page(cli, examples):
    digests = {
        a["bundle_id"]: a["digest"] for a in cli("gate", "--format", "json").json["artefacts"]
    }
    says("build/site/index.html", "ready for a run: 3 of 3", "4,386,150 NOK", "403,695 NOK")
    says(
        "build/site/bygg-energi-mikro/index.html",
        "Run-ready",
        "Saving ceiling, per year90,000 NOK",
        "The claim of 240,000 NOK is above the ceiling of 90,000 NOK.",
        "Not evaluated",
        digests["bygg-energi-mikro"],
    )
    assert dead_ends("build/site") == []


def test_a_bundle_with_errors_gets_a_site_that_says_why(build):
    site = build(project() | {"cost-baseline.json": None, "lost.md": concept("[x](gone.md)")})
    says(site / "index.html", "Not run-ready", "UNANCHORED", "The cost baseline is missing")
    says(site / "b/index.html", "Error: The cost baseline is in place", "1 of 2", "not frozen")
    says(site / "b/lost.html", "No run reads this", "'gone.md' does not exist")
    says(site / "_site/bundles/b/findings.html", "3 errors and 0 warnings in 3 files")
    says(site / "_site/bundles/b/map.html", "lost Unreachable")
    says(site / "_site/bundles/b/reading.html", "1 of 2", "No chain of links leads here")
    assert dead_ends(site) == []


def test_a_rare_finding_comes_first_and_each_rule_links_to_its_own(build):
    files = {f"{n}.md": concept() for n in range(120)} | {"z.md": concept("[x](gone.md)")}
    site = build(files | {"index.md": index("z.md")})
    page = content(site / "_site/bundles/b/findings.html")
    assert "'gone.md' does not exist" in page.text
    pills = [a["href"] for a in page.all("a") if "pill" in a.get("class", "")]
    assert [href.partition("#")[2] for href in pills] == ["finding:1", "finding:2"]
    assert dead_ends(site) == []


def test_a_concepts_error_is_not_hidden_behind_its_warnings(shown):
    page = shown("[x](#nowhere)\n" * 20 + "{{FILL IN: the price}}")
    assert "A placeholder is not filled in" in page.text
    assert {"class": "pill error", "href": "#site:findings"} in page.all("a")


def test_a_concepts_page(shown):
    shown(
        "Text",
        {"new.md": concept("[a](a.md)", title="Successor"), "README.md": "# Read me"},
        status="deprecated",
        superseded_by="new.md",
        stale_after="2020-01-01",
        tags="[lys]",
        sources="[{resource: 'https://a.example', title: Handbook}]",
        verified="[{by: 'human:x', at: 2020-01-01}]",
    )
    says(
        "build/site/b/a.html",
        *("reference", "Reviewed by a person", "Deprecated", "Out of date since 1 January 2020"),
        *("Superseded by new.md", "lys", "Handbook", "Successor", "A run reads this: 1 of 1"),
    )
    says("build/site/b/README.html", "Not a concept")


def test_the_token_count_is_that_of_the_context(cli, example_site):
    tokens = re.search(r"about ([\d,]+) tokens", content(run_page(example_site)).text)[1]
    says(example_site / "_site/bundles/veglys-fv-soer/reading.html", f"≈ {tokens}", "experience")


def run_page(site, name="index"):
    return site / f"_site/runs/run-001/{name}.html"


def test_a_run_and_its_memos(example_site):
    says(run_page(example_site), "Settlement", "round 3", "Proposing model5", "No call to an out")
    says(
        run_page(example_site, "led-trinn-1"),
        "2,500 × 44 W × 4,050 h/year / 1000 × 1 NOK/kWh = 445,500 NOK",
        *("Traced", "1,315,845 NOK", "P90 · high", "not that the saving is promised"),
        *("Spart effekt per punkt · Verdi: 44 W", "Realisation rate 81%"),
    )
    says(run_page(example_site, "adaptiv-dimming"), "andel = 0.12 is assumed", "0.5 is assumed")
    says(run_page(example_site), "The system's own proposalround 3")
    says(example_site / "index.html", "LED-utskifting av de 2 500 eldste armaturene Waiting")
    says(run_page(example_site, "own-proposal"), "Rejected", "has not confirmed them")
    assert dead_ends(example_site) == []


def test_a_memo_says_when_its_source_has_changed(cli, example_site):
    source = Path("bundles/veglys-fv-soer/tiltak-led.md")
    source.write_text(source.read_text("utf-8").replace("| 44 W", "| 40 W"), "utf-8")
    assert "hanged since" not in content(run_page(example_site, "led-trinn-1")).text
    cli("build")
    says(run_page(example_site, "led-trinn-1"), "The bundle has changed", "Changed since the run")


def test_a_killed_run_of_a_bundle_that_is_not_on_the_site(cli, record_run):
    record_run()
    for name in ("settlement", "own-proposal-outcome"):
        Path(f"ledger/outbox/run-001-{name}.json").unlink()
    Path("ledger/outbox").rename("elsewhere")
    assert cli("build", "bundles/tunnelkrav", "--outbox-dir", "elsewhere").code == 0
    says(run_page(Path("build/site")), "The run is not finished", "445,500 NOK")
    assert dead_ends("build/site") == []


def test_an_unanchored_run_says_so_wherever_it_is_shown(cli, record_run):
    Path("bundles/veglys-fv-soer/cost-baseline.json").unlink()
    cli("run", "VEGLYS-FV-SOER", "--proposals-from-mandate", "--allow-unanchored")
    cli("build")
    site = Path("build/site")
    for file in (run_page(site), run_page(site, "led-trinn-1"), site / "_site/runs.html"):
        says(file, "UNANCHORED")


def test_an_outbox_that_cannot_be_shown_is_refused(cli, examples):
    assert "there is no outbox at gone" in cli("build", "--outbox-dir", "gone").err
    assert cli("build", "--outbox-dir", "bundles", "--no-site").code == 2


def test_a_context_set(cli, examples):
    page = "build/site/_site/sets/tunnel-2027/index.html"
    Path("bundlegate.toml").write_text("[site]\nanswer_keys = true\n")
    cli("build")
    says(page, "2 of 2 questions standing; 10 concepts scanned", "oppdiktet", "Krav 4.2—1")
    says(page, "The cost baseline is in placeNo cost baseline")
    assert "trinnlos-lysstyring" not in content(page).text.partition("What a good answer")[2]
    with open(examples / "tunnelkrav/drift/renhold.md", "a") as file:
        file.write("\nBorkroner.\n")
    cli("build")
    says(page, "1 of 2 questions standing", "Falls", "drift/renhold.md")
    assert dead_ends("build/site") == []


def test_a_sets_run_is_shown_with_the_set_and_its_own_costs(cli, examples):
    numbers = {k: v for k, v in project(project_id="tunnel-2027").items() if k.endswith(".json")}
    numbers["validator-input.json"]["project_id"] = "tunnel-2027"
    write_files(examples / "contexts/tunnel-2027", numbers)
    assert cli("gate").code == 0
    says("build/site/_site/sets/tunnel-2027/index.html", "What is proposed", "300,000 NOK")
    assert "What is proposed" not in content("build/site/tunnelkrav/index.html").text
    assert dead_ends("build/site") == []


def test_no_page_grows_with_the_bundle(build):
    def largest(count):
        files = {f"d/{n}.md": concept("[i](/) [0](0.md)", tags="[t]") for n in range(count)}
        site = build(files | project({f"L{n}": (10, 1) for n in range(count)}))
        return max(page.stat().st_size for page in site.rglob("*.html"))

    assert largest(110) * 1.05 > largest(450)
    says("build/site/b/d/index.html", "1–100 of 450")
    assert "All 450 in this folder" in Path("build/site/b/d/7.html").read_text("utf-8")
    assert dead_ends("build/site") == []


def test_the_front_page_does_not_grow_with_the_number_of_bundles(cli):
    names = [*(f"b{n:03}" for n in range(104)), "index.2.html"]
    write_files("bundles", {f"{name}/index.md": index() for name in names})
    assert cli("build").code == 0
    says("build/site/index.html", "105 bundles", "1–100 of 105")
    says("build/site/index.2.html", "Reference bundles", "101–105 of 105")
    assert len(content("build/site/index.2.html").all("section")) == 5


def test_pages_of_deleted_concepts_disappear_and_other_files_stay(build):
    files = {"index.md": index("d/a.md"), "d/a.md": concept("ordet ![](p.png)"), "d/p.png": b"\0"}
    site = build(files)
    (site / "CNAME").write_text("mine")
    build({"index.md": index()})
    assert [path.name for path in (site / "b").iterdir()] == ["index.html"]
    assert not any("ordet" in shard.read_text() for shard in (site / "_site/search").iterdir())
    assert (site / "CNAME").exists()
    assert (site / ".bundlegate-output").exists()


def test_a_tampered_list_of_files_removes_nothing_outside_the_site(build):
    site = build({"index.md": index()})
    Path("mine.txt").touch()
    (site / ".bundlegate-files").write_text(json.dumps(["../../mine.txt"]))
    build({"index.md": index()})
    assert Path("mine.txt").exists()


def test_the_norwegian_site_is_norwegian(cli, record_run):
    record_run()
    Path("bundlegate.toml").write_text('[site]\nlanguage = "nb"\n')
    cli("build")
    site = Path("build/site")
    says(
        run_page(site, "adaptiv-dimming"),
        "708 750 kWh × 0,12 × 0,5 × 1 NOK/kWh = 42 525 NOK",
        "er antatt",
    )
    for file in (*site.glob("_site/runs/run-*/*.html"), site / "veglys-fv-soer/index.html"):
        assert not re.findall(r"\b(?:the|of|is|and|not)\b", content(file).text), file
    assert '<html lang="nb"' in (site / "index.html").read_text("utf-8")


def test_rejections_and_findings_are_in_norwegian(cli, record_run):
    invented = DIMMING | {"citations": ["finnes-ikke.md"]}
    record_run({"proposer": [invented] * 3, "checker": []})
    write_files(".", {"bundlegate.toml": '[site]\nlanguage = "nb"', "b/index.md": index("x.md")})
    cli("build", "b")
    site = Path("build/site")
    says(
        run_page(site, "index"), "Regnestykket går ikke opp", "De ferdigskrevne svarene tok slutt."
    )
    says(site / "_site/bundles/b/findings.html", "Brutt lenke", "«x.md» finnes ikke.")
    for file in site.glob("_site/**/*.html"):
        assert not re.findall(r"\b(?:the|of|is|and|not)\b", content(file).text), file


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("nb", english_phrases),
        ("nb-lint", lint_phrases),
        ("nb-reasons", lambda: dict.fromkeys(WORDING.values())),
    ],
)
def test_every_phrase_is_translated_with_the_same_fields(file, wanted):
    norwegian = tomllib.loads((PACKAGE / f"translations/{file}.toml").read_text("utf-8"))
    assert norwegian.keys() == wanted().keys()
    norwegian.pop("must be an object in {braces}", None)  # these braces are meant
    for phrases in norwegian.items():
        english, translated = ({f[1] for f in Formatter().parse(p) if f[1]} for p in phrases)
        assert english == translated
    assert labels.RULES.keys() == LEVELS.keys()


def test_costs_have_their_period(build):
    site = build(project(period="total"))
    says(site / "index.html", "Cost today, in total")
    says(site / "_site/bundles/b/costs.html", "Cost, NOK in total")


def test_a_finding_that_the_validator_words_is_norwegian(build):
    Path("bundlegate.toml").write_text('[site]\nlanguage = "nb"')
    mandate = {"objective": "x", "approaches": [{"id": "a", "label": "A", "affected_codes": ["Z"]}]}
    site = build(project() | {"mandate.json": mandate})
    says(site / "_site/bundles/b/findings.html", "Tiltaket «a» nevner en ukjent kostnadskode «Z»")


def test_lints_messages_are_norwegian_also_from_the_cache(cli):
    body = "[x](prosjekt.md) [y](#topp) [[borte]] {{FILL IN: pris}}\n\n# Toppen"
    files = project({"EL": (10, -1)}) | {
        "a.md": concept(body, stale_after="snart", generated="{at: 2020-01-01}"),
        "mandate.json": {"objectiv": "Spar"},
    }
    write_files("b", files)
    Path("bundlegate.toml").write_text('[site]\nlanguage = "nb"')
    for out in ("cold", "warm"):
        cli("build", "b", "--out", out)
        file = f"{out}/site/_site/bundles/b/findings.html"
        says(file, "«prosjekt.md» finnes ikke.", "«stale_after» er ingen dato: «snart»")
        says(
            file, "Denne filen har ingen overskrift", "Mente du «toppen»?", "kan ikke være negativ"
        )
        says(file, "ukjent nøkkel «objectiv». Mente du «objective»?")
        assert not re.findall(r"\b(?:the|of|is|and|not|it|to|must)\b", content(file).text)


@pytest.mark.parametrize(
    "name", ["stackoverflow", "ga4", "crypto_bitcoin", "pydantic-ai", "cricket"]
)
def test_a_corpus_has_a_page_for_every_file_and_no_dead_end(cli, corpus, name):
    root = corpus(name)
    cli("build", root)
    pages = (file.relative_to(root.parent).with_suffix(".html") for file in root.rglob("*.md"))
    assert all(Path("build/site", page).is_file() for page in pages)
    assert dead_ends("build/site") == []


def test_an_approach_that_no_model_was_asked_about_is_not_said_to_lack_support(cli):
    write_files(".", {"d.json": {"dimension": "energy", "code_prefixes": ["EL"]}})
    approach = {"id": "pave", "label": "Pave less", "affected_codes": ["ROAD"]}
    mandate = {"objective": "Save", "approaches": [approach], "allow_own_proposals": False}
    write_files("b", project({"EL": (10, 10), "ROAD": (10, 10)}) | {"mandate.json": mandate})
    with ModelServer() as model:
        ran = cli("run", "--bundle-dir=b", f"--base-url={model.url}", "--dimension-config=d.json")
    assert "no model was asked" in ran.out, ran.err
    cli("build", "b")
    page = content(Path("build/site/_site/runs/run-001/index.html"))
    assert "so no model was asked." in page.text


def test_only_the_theme_names_materials_classes():
    files = [file for kind in ("py", "html", "css", "js") for file in PACKAGE.rglob(f"*.{kind}")]
    naming = [f for f in files if re.search(r"\bmd-[a-z]|headerlink", f.read_text("utf-8"))]
    assert {file.relative_to(PACKAGE).parts[0] for file in naming} == {"theme"}


def test_a_bundles_errors_name_their_files(build):
    broken = "---\ntype: [\n---\n"
    site = build({"index.md": index("a.md", "c.md"), "a.md": broken, "c.md": broken})
    says(site / "b/index.html", "The frontmatter is malformed: a.md + 1 file.")
