"""`actual`: what was really saved, and what later runs make of it."""

from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from tests.measures.priced_project import (
    approve,
    by_id,
    funded,
    measure,
    portfolio,
    write_project,
    write_readings,
)
from tests.support import CORPORA

LED = measure("led", "A", 150_000, 400_000, measure_type="lighting")
MORE_LED = measure("more-led", "B", 50_000, 100_000, measure_type="lighting")


def actual(cli, *arguments):
    return cli("actual", *arguments, "--by", "adviser")


def stated(cli, saving, *ids):
    return actual(cli, *ids, f"--saving={saving}", "--reason", "Invoices", "--format", "json")


@pytest.mark.parametrize(
    ("typed", "saved"), [("120 000", 120_000), ("0", 0), ("-3000,50", -3000.5)]
)
def test_a_stated_result_is_done_and_its_rate_is_expected_of_the_same_kind(cli, typed, saved):
    write_project(LED, MORE_LED)
    ids = approve(cli, "led")
    assert stated(cli, typed, ids["led"][:8]).json["saved"] == saved
    report = portfolio(cli, "--budget", "9m")
    led, more = by_id(report).values()
    assert (led["state"], led["expected"], led["why_not_kind"]) == ("measured", saved, "done")
    assert (more["basis"], more["expected"]) == ("borrowed", max(saved, 0) / 3)
    run = cli("run", "P", "--proposals-from-mandate", "--format", "json").json
    assert run["outcomes"][1]["expected_saving"]["expected_saving_nok"] == max(saved, 0) / 3


def test_a_done_measure_satisfies_requires_and_excludes_its_alternatives(cli):
    after = measure("after", "A", 20_000, 10_000, requires=["led"])
    write_project(LED, after, measure("rival", "A", 200_000, 10_000, excludes=["led"]))
    stated(cli, 100_000, approve(cli)["led"])
    assert funded(portfolio(cli, "--budget", "20k")) == {"after"}


def test_several_ids_share_by_expected_savings_and_a_correction_replaces(cli):
    write_project(LED, MORE_LED)
    ids = approve(cli)
    cli("verdict", ids["more-led"], "adjust", "--rate", "60%", "--by", "expert", "--reason", "x")
    for saving in (60_000, 120_000):
        result = stated(cli, saving, *ids.values()).json
    assert [each["saved"] for each in result["measures"]] == [100_000, 20_000]
    assert (result["rate"], len(result["replaces"])) == (0.6, 1)
    assert [each["expected"] for each in portfolio(cli)["measures"]] == [100_000, 20_000]


@pytest.mark.parametrize("use_new_id", [False, True])
def test_readings_are_valued_at_the_price_when_it_was_proposed(cli, use_new_id):
    write_project(LED, price=1.25)
    verdict_id = approve(cli)["led"]
    write_project(LED, price=2)
    if use_new_id:
        verdict_id = by_id(portfolio(cli))["led"]["verdict_id"]
    result = actual(cli, verdict_id, *write_readings(), "--format", "json").json
    assert result["saved_quantity"] == pytest.approx(109_500, rel=0.001)
    assert result["saved"] == pytest.approx(1.25 * result["saved_quantity"])
    assert result["rate"] == pytest.approx(result["saved"] / 150_000, abs=0.0001)
    assert 0 < result["uncertainty"] < 0.05


@pytest.mark.parametrize(
    ("readings", "says"),
    [
        ({"after": 2990, "wobble": 200}, "cannot be told from noise"),
        ({"months": 18}, "provisional"),
    ],
)
def test_a_doubtful_result_says_so_everywhere_and_teaches_no_rate(cli, readings, says):
    write_project(LED, MORE_LED)
    assert says in actual(cli, approve(cli, "led")["led"], *write_readings(**readings)).out
    assert by_id(portfolio(cli))["more-led"]["basis"] == "unreviewed"
    assert says in cli("portfolio").out
    cli("build")
    page = Path("build/site/_site/portfolio.html").read_text("utf-8")
    assert says in page
    assert "not corrected for the weather" in page


def test_a_gap_is_reported_and_a_decimal_mark_can_be_given(cli):
    write_project(LED)
    verdict_id, options = approve(cli)["led"], write_readings(unit="MWh")
    header, *rows = Path("readings.csv").read_text().replace(",", ";").splitlines()
    rows = [f"{row[:-3]},{row[-3:]}" for row in rows if not row.startswith("2025-06")]
    Path("readings.csv").write_text("\n".join([header, *rows]))
    result = actual(cli, verdict_id, *options, "--decimal-mark", ",")
    assert "No readings from 2025-06-01" in result.out
    assert "Converted MWh to kWh" in result.out


@pytest.mark.parametrize(
    ("readings", "more", "says"),
    [
        ({"unit": "m3"}, (), "the cost line is in kWh"),
        ({"unit": "MWh"}, (), "its unit must be wrong"),
        ({"before": 30_000, "after": 29_900}, (), "far more than the cost lines hold"),
        ({"before": 5000, "after": 1000}, (), "is more than the cost lines hold"),
        ({"after": 27_000}, (), "may have changed meter or unit"),
        ({"months": 13}, (), "too short"),
        ({}, ("--installed", "last spring"), "is not a day"),
        ({}, ("--temperatures", "none.csv"), "none.csv"),
        ({}, ("--saving", "5"), "either --saving or --readings"),
    ],
)
def test_nothing_is_recorded_on_a_refusal(cli, readings, more, says):
    write_project(LED)
    result = actual(cli, approve(cli)["led"], *write_readings(**readings), *more)
    assert (result.code > 0, says in result.err) == (True, True), result.err
    assert not Path("ledger/inbox/results").exists()


def test_a_stated_result_may_reach_the_cost_of_its_lines_but_not_pass_it(cli):
    write_project(LED, measure("after", "A", 150_000, requires=["led"]), MORE_LED)
    for saving, ids in (
        (1_000_000.01, ["led"]),
        (1_200_000, ["led", "after"]),  # the line that they share counts once
        (1_600_000, ["led", "more-led"]),  # of which led's share is 1 200 000
    ):
        assert "the whole cost of A was 1 000 000 NOK" in stated(cli, saving, *ids).err
    assert not Path("ledger/inbox/results").exists()
    assert stated(cli, "1 mill", "led").json["saved"] == 1_000_000


def test_a_result_is_held_against_the_quantity_that_was_approved(cli):
    write_project(LED)
    approve(cli)
    write_project(LED, lines={"A": 500_000})  # next year's sheet already shows the saving
    assert actual(cli, "led", *write_readings()).code == 0


def test_without_temperatures_no_view_gives_the_uncertainty_as_whole(cli):
    write_project(LED, MORE_LED)
    options, says = write_readings(), "not corrected for the weather"
    assert actual(cli, "led", *options, "--format", "json").json["weather_corrected"] is False
    out = actual(cli, "led", *options).out
    assert says in out
    assert "Uncertainty:  unknown without temperatures" in out
    assert says in " ".join(cli("portfolio").out.split())
    assert by_id(portfolio(cli))["more-led"]["basis"] == "borrowed"
    cli("build")
    page = Path("build/site/_site/portfolio.html").read_text("utf-8")
    assert (says in page, "90% confidence" in page) == (True, False)


def test_a_measure_can_be_named_by_its_approach_where_that_is_unambiguous(cli):
    write_project(LED, MORE_LED)
    write_project(LED, name="q")
    expert = "approve", "--by", "expert", "--reason", "Yes"
    assert "P/led" in cli("verdict", "led", *expert).err
    assert "Did you mean 'more-led'" in cli("verdict", "more-lde", *expert).err
    assert cli("verdict", "More-LED", *expert).code == stated(cli, 5, "q/led").code == 0
    states = [each["state"] for each in portfolio(cli)["measures"]]
    assert states == ["waiting", "approved", "measured"]
    assert cli("promote", "more-led").code == 0


def test_a_name_that_also_starts_another_measures_verdict_id_is_refused(cli):
    write_project(LED)
    name = by_id(portfolio(cli))["led"]["verdict_id"][:3]
    write_project(LED, measure(name, "B", 5))
    assert "may mean several" in stated(cli, 1, name).err
    assert stated(cli, 1, f"P/{name}").json["measures"][0]["approach_id"] == name


def test_the_workbook_shows_a_measured_one_as_done(cli):
    write_project(LED, MORE_LED, measure("waits", "C", 5))
    approve(cli, "led", "more-led")
    stated(cli, 100_000, "led")
    portfolio(cli, "--out", "plan.xlsx")
    sheet = CalamineWorkbook.from_path("plan.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    _, *rows = sheet.to_python()
    assert [row[1:3] for row in rows] == [["More-led", "Yes"], ["Waits", "No"], ["Led", "Done"]]


def test_measures_that_cannot_share_a_result_are_refused(cli):
    write_project(LED, measure("once", "B", 5, recurs="once"))
    write_project(MORE_LED, name="q", currency="EUR")
    ids = approve(cli)
    for other, says in (("led", "same measure"), ("once", "one-off"), ("more-led", "EUR")):
        assert says in stated(cli, 5, ids["led"], ids[other]).err
    assert "is in NOK" in stated(cli, "5 EUR", ids["led"]).err
    assert "--reason" in actual(cli, ids["led"], "--saving", "5").err
    assert not Path("ledger/inbox/results").exists()


def test_a_real_building_gives_its_reference_figure(cli):
    folder = CORPORA.parent / "cases" / "meters"
    if not folder.is_dir():
        pytest.skip("optional: the meter case is not beside this checkout")
    write_project(LED | {"claimed_saving_nok": 500_000}, MORE_LED, lines={"A": 6e6, "B": 1e6})
    result = actual(
        cli,
        approve(cli, "led")["led"],
        *("--readings", folder / "readings.csv", "--temperatures", folder / "temperatures.csv"),
        *("--installed", "2013-03-01..2014-02-28", "--format", "json"),
    ).json
    assert result["saved_quantity"] == pytest.approx(397_258, rel=0.01)
    assert (round(result["uncertainty"], 2), round(result["cv_rmse"], 3)) == (0.44, 0.044)
    assert by_id(portfolio(cli))["more-led"]["expected"] == 50_000 * result["rate"]
