"""The Portfolio page in a browser: on paper and on a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from pypdfium2 import PdfDocument

from bundlegate.api import Workspace
from tests.measures.priced_project import measure, write_project
from tests.site.every_page import build_every_kind_of_page
from tests.support import write_files

HOSTILE = "<img src=x onerror=\"document.title='broken'\">"


@pytest.mark.parametrize("language", ["en", "nb"])
def test_a_dozen_funded_measures_fit_two_pages_and_a_phone(cli, page, language):
    label = "Behovsstyrt ventilasjon i svømmehallen på Høyland"
    measures = [
        measure(f"m{n}", f"L{n}", 1_250_000, 4_000_000 + n, grant=500_000, label=label)
        for n in range(12)
    ]
    measures[0]["label"] = HOSTILE
    write_project(*measures, lines={f"L{n}": 9_000_000 for n in range(12)})
    settings = f'[economics]\nbudget = 5e7\ngoals = "goals.json"\n[site]\nlanguage = "{language}"'
    write_files(".", {"bundlegate.toml": settings, "goals.json": {"target_saving_nok": 2e7}})
    workspace = Workspace.open()
    for each in workspace.portfolio().measures:
        workspace.give_verdict(each.summary.verdict_id, "approve", by="expert", reason="Yes")
    workspace.build()

    page.goto(Path("build/site/_site/portfolio.html").absolute().as_uri())
    assert page.locator("tbody.funded").count() == 12
    assert HOSTILE in page.locator(".portfolio").inner_text()
    assert len(PdfDocument(page.pdf(format="A4"))) == 2
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_funded_measure_names_its_doubts_and_its_memo_links_each_cost(cli, page, examples):
    site = build_every_kind_of_page(cli, examples)
    page.goto((site / "_site/portfolio.html").as_uri())
    expect(page.locator(".funded")).to_contain_text("Rests on assumptions: 5 doubts")
    page.locator(".funded a").click()
    expect(page.locator(".doubts li")).to_have_count(5)
    expect(page.locator(".cost-formula").first).to_have_text("= 1,200 × 200 NOK")
    page.locator(".cost-formula a").first.click()
    expect(page.locator(".quoted mark")).to_have_text("1 200")
