"""A street-light project, and a check that every view gives a measure the same standing."""

import json
import re
from pathlib import Path

from bundlegate.site.labels import STATE
from tests.site.crawl import Html, content
from tests.support import concept, index, write_files
from tests.verdicts.conftest import mandate, stored

SITE = Path("build/site")
LAMPS = "There are 2500 lamps. Each saves 44 W.\n\nThey burn 4050 hours a year.\n"
LED = {"id": "led", "label": "New lamps", "affected_codes": ["EL"], "measure_type": "led"}


def write_lights(claim=None, price=1.0, lamps=LAMPS, **concepts):
    """The bundle `bundles/a` of project A. With a claim, its mandate states that saving."""
    line = {"quantity": 4_386_150, "unit_cost": price}
    concepts = {f"{name}.md": text for name, text in concepts.items()}
    promoted = [path.name for path in Path("bundles/a").glob("verdict-*.md")]
    files = {
        "index.md": index("lamps.md", *concepts, *promoted),
        "lamps.md": concept(lamps, type="project"),
        "cost-baseline.json": {"project_id": "A", "items": {"EL": line | {"unit": "kWh"}}},
        "validator-input.json": {
            "project_id": "A",
            "measure": "New lamps",
            "affected_items": [{"code": "EL", **line}],
            "claimed_saving_nok": 1,
        },
        "mandate.json": mandate(LED | ({"claimed_saving_nok": claim} if claim else {})),
    }
    write_files("bundles/a", files | concepts)


def verdict_concept(rate=None, decision="approved_with_adjustment", measure_type="led", **more):
    key = {"affected_codes": "[EL]", "measure_type": measure_type, "claimed_saving_nok": 445_500}
    rated = {"realization_rate": rate, "modelled_saving_nok": 445_500} if rate else {}
    said = {"description": "Seen on site.", "decision": decision}
    return concept(type="verdict", **said, **key, **rated, **more)


def model_run(cli, expression="n * w * h / 1000 * p", claim=445_500, price=1.0, names="nwhp"):
    """Run project A with a scripted model, and return the proposal's verdict id."""
    sources = [(2500, "lamps.md"), (44, "lamps.md"), (4050, "lamps.md")]
    sources.append((price, "cost-baseline.json"))
    inputs = [
        {"name": n, "value": v, "source": s} for n, (v, s) in zip(names, sources, strict=True)
    ]
    proposal = {
        "measure": "New lamps",
        "citations": ["lamps.md"],
        "affected_items": [{"code": "EL", "quantity": 4_386_150, "unit_cost": price}],
        "claimed_saving_nok": claim,
        "calculation": {"expression": expression, "inputs": inputs},
    }
    approval = {"verdict": "approve", "reason": "It holds."}
    write_files(".", {"script.json": {"proposer": [proposal], "checker": [approval]}})
    run = cli("run", "A", "--scripted-replies", "script.json", "--format", "json").json
    (outcome,) = run["outcomes"]
    assert outcome["outcome_type"] == "validated", outcome["reason"]
    assert _are_in(run["measures"], cli("portfolio", "--format", "json").json["measures"])
    return outcome["verdict_id"]


def current_id(cli):
    (measure,) = cli("portfolio", "--format", "json").json["measures"]
    return measure["verdict_id"]


def answer(cli, verdict_id, by, choice, *more, reason="Because."):
    result = cli("verdict", verdict_id, choice, "--by", by, "--reason", reason, *more)
    assert result.code == 0, result.err
    return result


def edit_verdicts(**changes):
    for file in Path("ledger/inbox").glob("*.json"):
        file.write_text(json.dumps(stored(file) | changes))


def assert_everywhere(cli, state, expected=None, basis=None, says=()):
    """Hold the one measure's state, amount and reasons against every view, and return its JSON."""
    write_files(".", {"goals.json": {"target_saving_nok": 400_000}})
    report = cli("portfolio", "--goals", "goals.json", "--format", "json").json
    (measure,) = report["measures"]
    assert (measure["state"], measure["expected"], measure["basis"]) == (state, expected, basis)
    counts = expected and not (state == "waiting" and measure["above_ceiling"])
    by_basis = {name: amount for name, amount in report["goals"][0]["by_basis"].items() if amount}
    assert by_basis == ({basis: expected} if counts else {})
    assert report["totals"]["expected"] == (expected if state in ("approved", "measured") else 0)
    for command in (("gate", "--no-site"), ("pending",)):
        assert _are_in(cli(*command, "--format", "json").json["measures"], [measure])

    grouped = f"{expected or 0:,}".replace(",", " ")
    for command in (("portfolio",), ("gate", "--no-site")):
        counted = rf" {grouped}  {basis}" if expected else ""
        table = cli(*command).out
        assert re.search(rf"^  led +{state}\b.*{counted}$", table, re.MULTILINE), table
    amount = f"{grouped} NOK expected ({basis})" if expected else "which does not count"
    for terminal in (cli("portfolio", "-v").out, cli("gate", "-v").out):
        assert re.search(rf"^  led  {state}\b", terminal, re.MULTILINE), terminal
        assert [words for words in (amount, *says) if words not in terminal] == [], terminal
    pending = cli("pending").out.splitlines()
    assert [amount in line for line in pending] == [True] * (state in ("waiting", "failed"))

    comment = Path("build/comment.md").read_text("utf-8").replace("\\", "")
    section = comment.partition("<!-- verdicts -->")[2]
    assert re.search(rf"{state.capitalize()}[:,]", section), section
    amount = f"{grouped} NOK a year, unreviewed" if basis == "unreviewed" else amount
    amount = "" if state == "failed" else amount
    assert [words for words in (amount, *says) if words not in section] == [], section

    _assert_on_site(state, expected, counts, says)
    assert cli("build").code == 0
    _assert_on_site(state, expected, counts, says)
    return measure


def _are_in(measures, of_portfolio):
    """`portfolio` gives the same standings, and adds the economics."""
    return all(a.items() <= b.items() for a, b in zip(measures, of_portfolio, strict=True))


def _assert_on_site(state, expected, counts, says):
    pages = [page for page in SITE.rglob("*.html") if "<article" in page.read_text("utf-8")]
    shown = {a["data-state"] for p in pages for _, a in content(p).elements if "data-state" in a}
    assert shown == {state}
    amount = expected and f"{expected:,} NOK per year"
    of_runs = [
        page for page in (SITE / "_site/runs").glob("*/*.html") if "data-state" in _html(page)
    ]
    memos = list((SITE / "_site/runs").glob("*/led.html"))
    assert memos
    for page in (*of_runs, *memos, *SITE.glob("a/index.html")):
        text = content(page).text.lower()
        wanted = [STATE[state], *filter(None, [amount]), *says]
        assert [words for words in wanted if words.lower() not in text] == [], (page, text)
    for memo in memos:
        assert _html(memo).index("data-state") < _html(memo).index("conclusion")
    waiting = content(SITE / "_site/verdicts.html").text
    assert ("New lamps" in waiting) == (state in ("waiting", "failed"))
    assert (
        not amount
        or amount in waiting + content(SITE / "_site/verdicts-given.html").text
        or (state == "measured")
    )
    if (SITE / "a").exists():
        tile = Html(_html(SITE / "index.html").partition("Expected saving")[2]).text
        assert tile.startswith(f", per year{expected:,} NOK" if counts else "–"), tile


def _html(page):
    return page.read_text("utf-8").partition("<article")[2]
