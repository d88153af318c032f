"""Runs, waiting lists and the form, as a browser shows them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bundlegate.github.commands import Judge, commands_in
from tests.site.conftest import browser, page  # noqa: F401
from tests.support import write_files
from tests.verdicts.conftest import approach, write_project
from tests.verdicts.views import SITE, answer, current_id, edit_verdicts, model_run, write_lights

PHONE = {"width": 360, "height": 560}
MEMO = "_site/runs/gate-a/led.html"


@pytest.fixture
def apart(cli):
    """`cli`, away from the event loop that Playwright holds."""
    with ThreadPoolExecutor() as pool:
        yield lambda *arguments: pool.submit(cli, *arguments).result()


@pytest.fixture
def visit(cli, page):  # noqa: F811
    """Builds the site, and opens one of its pages."""

    def run(address, tab=page):
        assert cli("build").code == 0
        tab.goto((SITE / address).absolute().as_uri())
        return tab.locator("article")

    return run


def save(form, choice, name="Kari"):
    """Answer in the form, and put the file in the inbox."""
    form.locator(f"[value={choice}]").check()
    form.get_by_label("Why?").fill("Seen on site.")
    form.get_by_label("Your name").fill(name)
    with form.page.expect_download() as download:
        form.get_by_role("button", name="Save as a file").click()
    Path("ledger/inbox").mkdir(parents=True, exist_ok=True)
    shutil.copy(download.value.path(), Path("ledger/inbox", download.value.suggested_filename))


def state(cli):
    return cli("portfolio", "--format", "json").json["measures"][0]["state"]


@pytest.mark.parametrize("is_rebuilt", [True, False])
def test_a_change_in_the_form_stands_though_the_clock_was_ahead(cli, visit, page, is_rebuilt):  # noqa: F811
    write_lights(445_500)
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(hours=1))
    form = visit(MEMO)
    save(form, "approve")
    assert state(cli) == "approved"
    if is_rebuilt:  # as on another device, which has only the new page to go by
        page.evaluate("localStorage.clear()")
        form = visit(MEMO)
    page.clock.set_fixed_time(datetime.now(UTC))
    save(form, "reject", " kari ")
    assert state(cli) == "rejected"


def test_the_form_overrules_only_with_its_box_ticked(cli, visit):
    write_lights(445_500)
    answer(cli, current_id(cli), "ola", "reject")
    form = visit(MEMO)
    save(form, "approve")
    assert state(cli) == "disputed"
    form.get_by_label("Overrule the rejection").check()
    save(form, "approve")
    assert state(cli) == "approved"
    form.get_by_role("button", name="Copy as a comment").click()
    said = Judge(current_id(cli), "approve", "", "Seen on site.", overrule=True)
    assert commands_in(form.locator("[name=comment]").input_value()) == [said]


def test_on_a_phone_the_forms_messages_are_in_sight(visit, page):  # noqa: F811
    write_lights(445_500)
    page.set_viewport_size(PHONE)
    form = visit(MEMO)
    status = form.locator("form p[role=status]")
    form.get_by_role("button", name="Save as a file").click()
    expect(status).to_contain_text("Choose approve")
    expect(status).to_be_in_viewport(ratio=1)
    expect(form.locator("[value=approve]")).to_be_in_viewport()
    save(form, "approve")
    expect(status).to_contain_text("among your downloads")
    expect(status).to_be_in_viewport(ratio=1)


def test_back_from_a_source_keeps_the_rate(apart, visit, page):  # noqa: F811
    write_lights()
    model_run(apart)
    form = visit("_site/runs/run-001/led.html")
    form.locator("[value=adjust]").check()
    form.get_by_label("What share").fill("0,5")
    form.locator("a[href*='lamps.html']").first.click()
    page.wait_for_url("**/lamps.html*")
    page.go_back()
    expect(form.get_by_label("What share")).to_have_value("0,5")
    expect(form.locator("output")).to_contain_text("222,750")


def test_amounts_have_a_period_and_dates_are_the_readers_own(cli, visit, browser):  # noqa: F811
    write_lights(445_500)
    Path("bundlegate.toml").write_text('site.language = "nb"')
    answer(cli, current_id(cli), "kari", "approve")
    edit_verdicts(given_at="2026-03-01T23:30:00Z")
    with browser.new_context(timezone_id="Europe/Oslo") as oslo:
        tab = oslo.new_page()
        for address in (MEMO, "a/index.html", "_site/verdicts-given.html"):
            expect(visit(address, tab)).to_contain_text("2. mars 2026")
            expect(tab.locator("article")).to_contain_text("445 500 NOK per år")


def test_runs_shows_tokens_what_waits_and_a_budget_stop_once_in_norwegian(apart, visit):
    write_lights()
    Path("bundlegate.toml").write_text('site.language = "nb"')
    model_run(apart)
    apart("run", "A", "--scripted-replies", "script.json", "--max-tokens", "10")
    stopped, whole = visit("_site/runs.html").locator("tbody tr").all()
    expect(stopped).to_contain_text("Stoppet underveis")
    expect(whole).not_to_contain_text("Stoppet")
    waiting, tokens = whole.locator("td").all_inner_texts()[-2:]
    assert (waiting, int("".join(tokens.split())) > 500) == ("1", True)

    run = visit("_site/runs/run-002/index.html")
    expect(run.locator(".callout")).to_contain_text("1 av 1 tiltak gjenstår")
    assert run.inner_text().lower().count("budsjett") == 1
    assert "budget" not in run.inner_text()


def test_a_run_over_several_bundles_has_a_page_whose_goals_follow_the_verdicts(cli, apart, visit):
    write_project("a", approach("led", "EL"))
    write_project("b", approach("pump", "HEAT", claim=50_000))
    write_files(".", {"goals.json": {"target_saving_nok": 60_000}})
    flags = "--proposals-from-mandate", "--goals", "goals.json", "--format", "json"
    pump = apart("run", "--portfolio", *flags).json["measures"][1]
    answer(cli, pump["verdict_id"], "kari", "reject")
    runs = visit("_site/runs.html")
    runs.get_by_role("link", name="over several bundles").first.click()
    for words in ("Run: run-001", "30,000 of 60,000 NOK", "Measure led", "Rejected by an expert"):
        expect(runs).to_contain_text(words)


def test_the_waiting_list_has_an_index_of_names_that_leads_across_its_pages(visit, page):  # noqa: F811
    many = (approach(f"n{number}", "EL") for number in range(110))
    write_project("a", *many, approach("pump", "HEAT"))
    Path("bundlegate.toml").write_text('experts = {EL = "kari", HEAT = "ola"}')
    listing = visit("_site/verdicts.html")
    expect(listing.get_by_role("link", name="kari 110")).to_be_in_viewport()
    listing.get_by_role("link", name="ola 1").click()
    expect(page.get_by_role("heading", name="ola")).to_be_in_viewport()
