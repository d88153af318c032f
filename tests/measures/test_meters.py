from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import pairwise
from math import cos, tau
from pathlib import Path
from random import Random

import pytest
import xlsxwriter

from bundlegate.authoring.meters.readings_file import read_meter
from bundlegate.authoring.meters.temperature_file import read_temperatures
from bundlegate.base.errors import Refusal
from bundlegate.measures.meters.readings import DAY, HOUR, Meter, Reading, gaps
from bundlegate.measures.meters.saving import Installation, metered_saving, share_by_expected

BUILDING = Path(__file__).parents[3] / "shared/cases/meters"
INSTALLED = Installation(date(2022, 1, 1), date(2022, 12, 31))
DAYS = [date(2021, 1, 1) + n * DAY for n in range(4 * 365)]
# The years after the installation are two degrees milder.
WEATHER = {day: 6 - 12 * cos(tau * n / 365) + 2 * (day.year > 2022) for n, day in enumerate(DAYS)}
ELHUB = "Fra;Til;Målenavn;Volum;Enhet;Kvalitet;Registreringstidspunkt"


def monthly(saved_a_day=100, noise=0, seed=0, before=12, after=12):
    random = Random(seed)
    firsts = [datetime(2021 + n // 12, n % 12 + 1, 1) for n in range(48)]
    readings = []
    for start, end in [*pairwise(firsts[12 - before : 13]), *pairwise(firsts[24 : 25 + after])]:
        days = [start.date() + n * DAY for n in range((end - start).days)]
        use = sum(500 + 40 * max(17 - WEATHER[day], 0) for day in days) + random.gauss(0, noise)
        readings.append(
            Reading(start, end, Decimal(use - saved_a_day * len(days) * (start.year > 2022)))
        )
    return readings


def measure(readings, temperatures=WEATHER):
    return metered_saving(Meter(readings, "kWh"), INSTALLED, temperatures)


def notes(result):
    return {note.kind: note.message for note in result.notes}


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "meter.csv").write_text("\n".join(lines), encoding="utf-8-sig")
        return tmp_path / "meter.csv"

    return save


@pytest.mark.skipif(
    not BUILDING.exists(), reason="optional: the real building's readings are absent"
)
def test_a_real_building_gives_its_reference_figures():
    meter = read_meter(BUILDING / "readings.csv", "kWh")
    installed = Installation(date(2013, 3, 1), date(2014, 2, 28))
    result = metered_saving(meter, installed, read_temperatures(BUILDING / "temperatures.csv"))
    assert float(result.saved_quantity) == pytest.approx(397_258, rel=0.001)
    assert (round(result.cv_rmse, 3), round(result.uncertainty, 2)) == (0.044, 0.44)
    assert round(metered_saving(meter, installed).saved_quantity) == 846_289


def test_a_milder_year_is_no_saving_once_temperatures_are_given():
    result, uncorrected = measure(monthly()), measure(monthly(), None)
    assert (result.saved_quantity, result.is_within_noise, result.notes) == (36_500, False, [])
    assert uncorrected.saved_quantity > 55_000
    assert "a milder year" in notes(uncorrected)["weather"]


def test_the_margin_holds_the_true_saving_about_nine_times_in_ten():
    results = [measure(monthly(noise=1500, seed=seed)) for seed in range(200)]
    assert 170 <= sum(abs(it.saved_quantity - 36_500) <= it.margin for it in results) <= 192


def test_a_saving_within_the_noise_teaches_no_rate():
    result = measure(monthly(saved_a_day=2, noise=1500))
    assert result.is_within_noise


@pytest.mark.parametrize(("saved_a_day", "quantity"), [(0, 0), (-10, -3650)])
def test_use_may_stay_or_rise(saved_a_day, quantity):
    assert measure(monthly(saved_a_day)).saved_quantity == quantity


@pytest.mark.parametrize("months", [{"before": 6}, {"after": 4}])
def test_under_twelve_months_is_provisional_and_scaled_to_a_year(months):
    result = measure(monthly(**months))
    assert (result.saved_quantity, result.is_provisional) == (36_500, True)
    assert next(iter(months)) in notes(result)["provisional"]


def test_a_season_that_comes_twice_does_not_count_double():
    year, longer = measure(monthly(), None), measure(monthly(after=16), None)
    assert float(longer.saved_quantity) == pytest.approx(float(year.saved_quantity), rel=0.01)


def test_a_gap_is_reported_and_is_no_saving():
    result = measure([it for it in monthly() if it.start != datetime(2023, 2, 1)])
    assert (result.saved_quantity, result.is_provisional) == (36_500, True)
    assert "2023-02-01 to 2023-03-01" in notes(result)["gap"]


def test_repeats_estimates_and_the_installation_period_are_reported():
    first, *rest = monthly()
    straddling = Reading(datetime(2022, 1, 1), datetime(2022, 2, 1), Decimal(10**9))
    result = measure([first._replace(is_estimated=True), *rest, rest[0], straddling])
    assert (result.saved_quantity, set(notes(result))) == (
        36_500,
        {"repeated", "estimated", "left_out"},
    )


@pytest.mark.parametrize(
    ("readings", "temperatures", "words"),
    [
        (monthly(after=2), WEATHER, "too short: there are readings for 59 days after 2022-12-31"),
        (monthly(before=0), WEATHER, "too short: there are readings for 0 days before"),
        (monthly(before=4, after=4), None, "0 days after the installation that have a like month"),
        (monthly(), {day: WEATHER[day] for day in DAYS[10:]}, "no temperature for 10 days"),
        (monthly(), dict.fromkeys(DAYS, 20), "same need for heating"),
        ([it._replace(quantity=Decimal(0)) for it in monthly()], None, "is zero"),
    ],
)
def test_too_little_to_compare_is_refused(readings, temperatures, words):
    with pytest.raises(Refusal, match=words):
        measure(readings, temperatures)


def test_a_missing_temperature_is_reported():
    result = measure(monthly(), {day: WEATHER[day] for day in DAYS[1:]})
    assert "2021-01-01" in notes(result)["gap"]


def test_shares_follow_the_expected_savings_and_add_up():
    shares = share_by_expected(Decimal(-100), {"a": Decimal(1), "b": Decimal(1), "c": Decimal(4)})
    assert shares == {"a": Decimal("-16.67"), "b": Decimal("-16.67"), "c": Decimal("-66.66")}
    with pytest.raises(Refusal, match="none is expected of b"):
        share_by_expected(Decimal(1), {"a": Decimal(1), "b": Decimal(0)})


def in_oslo(moment):
    changes = {2021: (28, 31), 2022: (27, 30), 2023: (26, 29)}.get(moment.year, (31, 27))
    spring, autumn = (
        datetime(moment.year, month, day, 1, tzinfo=UTC)
        for month, day in zip((3, 10), changes, strict=True)
    )
    return moment.astimezone(timezone(timedelta(hours=2 if spring <= moment < autumn else 1)))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (ELHUB, "{0:%Y-%m-%dT%H:%M:%S%z};{1:%Y-%m-%dT%H:%M:%S%z};KWH 60 Forbruk;{2},125;kWh;Målt;"),
        (
            "Fra,Til,KWH 60 Forbruk,Kvalitet",
            '{0:%d.%m.%Y %H:%M},{1:%d.%m.%Y %H:%M},"{2},125",Avlest',
        ),
    ],
    ids=["with offsets", "older"],
)
def test_elhubs_hours_add_up_through_both_clock_changes(saved, header, row):
    rows = []
    for year, use in ((2021, 3), (2023, 2)):
        hours = (
            in_oslo(datetime(year - 1, 12, 31, 23, tzinfo=UTC) + n * HOUR) for n in range(8761)
        )
        rows += [row.format(start, end, use) for start, end in pairwise(hours)]
    result = metered_saving(read_meter(saved(header, *rows), "kWh"), INSTALLED)
    assert (result.baseline_quantity, result.saved_quantity) == (27_375, 8760)
    assert (result.is_provisional, set(notes(result))) == (False, {"weather"})


def test_production_is_left_out_and_estimates_are_marked(saved):
    hour = "2024-05-01T12:00:00+02:00;2024-05-01T13:00:00+02:00;KWH 60"
    rows = f"{hour} Forbruk;1,452;kWh;Estimert;", f"{hour} Produksjon;9,000;kWh;Målt;"
    meter = read_meter(saved(ELHUB, *rows), "kWh")
    assert [it[2:4] for it in meter.readings] == [(Decimal("1.452"), True)]
    assert "1 row of production" in notes(meter)["left_out"]


@pytest.mark.parametrize(("day", "missing"), [("26.03", 0), ("19.03", 1)])
def test_only_the_hour_that_clocks_skip_is_no_gap(saved, day, missing):
    rows = f"{day}.2023 01:00;{day}.2023 02:00;1", f"{day}.2023 03:00;{day}.2023 04:00;1"
    assert len(list(gaps(read_meter(saved("Fra;Til;kWh", *rows), "kWh").readings))) == missing


TWO_MONTHS = [
    (datetime(2024, 1, 1), datetime(2024, 2, 1), Decimal("1500.5")),
    (datetime(2024, 2, 1), datetime(2024, 3, 1), Decimal(1400)),
]


@pytest.mark.parametrize(
    "text",
    [
        "from,to,kWh|2024-01-01,2024-02-01,1500.5|2024-02-01,2024-03-01,1400",
        "Skolen||Fra;Til;Forbruk (kWh)|1.1.24;31.1.24;1 500,5|1.2.24;29.2.24;1 400|Sum;;2 900,5",
        "from,to,kWh|1/1/2024 00:00,1/31/2024 11:59 PM,1500.5|2/1/2024,2/29/2024 23:59,1400",
        "Måned;Forbruk|;MWh|jan. 2024;1,5005|februar 2024;1,4",
        "month,quantity,unit|2024-01,1500.5,KWH|2024-02,1400,kWh.",
    ],
)
def test_readings_as_people_save_them_read_alike(saved, text):
    assert [it[:3] for it in read_meter(saved(*text.split("|")), "kWh").readings] == TWO_MONTHS


def test_a_workbook_reads_like_its_csv(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "meter.xlsx", {"default_date_format": "dd.mm.yy"}) as book:
        book.add_worksheet().write(0, 0, "About these readings")
        sheet = book.add_worksheet()
        for number, row in enumerate([("Fra", "Til", "kWh"), *TWO_MONTHS]):
            sheet.write_row(number, 0, row)
    assert [it[:3] for it in read_meter(tmp_path / "meter.xlsx", "kWh").readings] == TWO_MONTHS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("from,to,kW|2024-01-01,2024-02-01,5", "in kW, but the cost line is in kWh"),
        ("from,to,use|2024-01-01,2024-02-01,5", "does not give a unit"),
        ("from,to,kWh,unit|2024-01-01,2024-02-01,5,MWh", "but the heading says kWh"),
        ("from,to,kWh|2024-01-01,2024-02-01,5|2024-01-20,2024-02-20,6", "row 3 .* overlaps row 2"),
        ("from,to,kWh|2024-01-01,2025-01-01,5", "more than a month"),
        ("from,to,kWh|2024-02-01,2024-01-01,5", "does not end after it starts"),
        ("from,to,kWh|01/02/2024,01/03/2024,5", "the day or the month first"),
        ("from,to,kWh|2024-02-30,2024-03-01,5", "'2024-02-30' is not a date"),
        ("from,to,kWh|45292,45323,5", "Format the column as dates"),
        ("from;to;kWh|2024-01-01;2024-02-01;1,234", "either 1.234 or 1234"),
        ("from,to,kWh|2024-01-01,2024-02-01,1,5", "more cells than headings"),
        ("from,to,kWh|2024-01-01,2024-02-01,-5", "give use alone"),
        ("from,to,kWh|2024-01-01,2024-02-01,", "no figures under 'kWh'"),
        ("from,to,kWh|2024-01-01T00:00Z,2024-02-01,5", "some times have an offset"),
        ("from,to,kWh,MWh|2024-01-01,2024-02-01,5,5", "several columns"),
        ("date,kWh|2024-01-08,5|2024-01-15,5", "add a column named 'to'"),
        ("month,kWh|" + "|".join(f"2024-{n:02},{n}00" for n in range(1, 13)), "running total"),
        ("a,b|1,2", "no header"),
    ],
)
def test_readings_that_cannot_be_trusted_are_refused_with_the_cause(saved, text, words):
    with pytest.raises(Refusal, match=words):
        read_meter(saved(*text.split("|")), "kWh")


def test_temperatures_have_decimals_and_may_lack_a_day(saved):
    lines = (
        "Navn;Tid(norsk normaltid);Middeltemperatur (døgn)",
        "A;01.01.2024;-3,565",
        "A;02.01.2024;-",
    )
    assert read_temperatures(saved(*lines)) == {date(2024, 1, 1): -3.565}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,temperature (°F)|2024-01-01,30", "must be in °C"),
        ("date,temperature|2024-07-01,68", "row 2: 68 is not a daily mean in °C"),
        ("date,temperature|2024-01-01 00:00,1|2024-01-01 01:00,2", "one mean for each day"),
    ],
)
def test_temperatures_that_cannot_be_trusted_are_refused(saved, text, words):
    with pytest.raises(Refusal, match=words):
        read_temperatures(saved(*text.split("|")))
