"""Files of readings and temperatures, in many spellings and with random damage."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import pairwise
from random import Random

import pytest

from bundlegate.authoring.meters.readings_file import read_meter
from bundlegate.authoring.meters.temperature_file import read_temperatures
from bundlegate.base.errors import Refusal
from bundlegate.measures.meters.readings import DAY, HOUR, gaps, in_order, on_the_clock
from bundlegate.measures.meters.saving import Installation, metered_saving

SEEDS = range(60)
DATES = ("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d %Y")
JUNK = (
    *("", "-", "0", "-5", "1e99", "NaN", "9" * 14, "0,0000001", "²", "٣", "kWh", "Sum", '"', "\0"),
    *("31.02.2024", "2199-12-31", "1901-01-01", "2024-01-01T24:00+23:59", "2024-01-01 00:00Z"),
)


def with_offset(moment):
    """In Central European time. The year is 2023, and no hour of a changeover is asked for."""
    is_summer = datetime(2023, 3, 26, 2) < moment < datetime(2023, 10, 29, 2)
    return moment.replace(tzinfo=timezone((1 + is_summer) * HOUR))


def spelled(number, mark, group):
    return f"{number:,}".translate({ord(","): group, ord("."): mark})


def as_csv(random, rows):
    """With a title, empty rows and any separator, in either order."""
    header, *rest = rows
    rest = rest[:: random.choice([1, -1])]
    rest.insert(random.randrange(len(rest)), [""] * len(header))
    separator = random.choice(";,\t")
    title = [["Rapport", *[""] * (len(header) - 1)]] * random.randrange(2)
    quoted = (
        [f'"{it}"' if separator in it else it for it in row] for row in (*title, header, *rest)
    )
    return random.choice(["\n", "\r\n"]).join(map(separator.join, quoted))


def readings_file(random, lengths=("month", "month", 7 * DAY, DAY, HOUR)):
    """A file's text, and the periods and quantities that it holds."""
    length = random.choice(lengths)
    if length == "month":
        moments = [datetime(2022 + n // 12, n % 12 + 1, 1) for n in range(25)]
    else:
        first = datetime(2023, 1, 14) if length != DAY else datetime(2023, 3, 1)
        moments = [first + n * length for n in range(45)]
    periods = list(pairwise(moments))
    if random.random() < 0.3:
        periods = [each for each in periods if random.random() < 0.7]
    true = [(*each, Decimal(random.randrange(10**7)) / 100) for each in periods]

    spelling = random.choice([*DATES, "offset"])
    before_end = random.choice([timedelta(), timedelta(minutes=1), timedelta(seconds=1), DAY])
    before_end = timedelta() if length == HOUR and before_end == DAY else before_end
    clock = " %H:%M:%S" if length == HOUR or before_end % DAY else ""

    def when(moment):
        return (
            with_offset(moment).isoformat()
            if spelling == "offset"
            else f"{moment:{spelling}{clock}}"
        )

    marks = random.choice([(".", ""), (".", ","), (",", ""), (",", " "), (",", ".")])
    rows = [random.choice([["from", "to", "kWh"], ["Fra dato", "Til dato", "Forbruk (kWh)"]])]
    rows += ([when(a), when(b - before_end), spelled(use, *marks)] for a, b, use in true)
    if length in ("month", DAY) and len(periods) == len(moments) - 1 and random.random() < 0.3:
        rows = [[start, use] for start, _, use in rows]
    return as_csv(random, rows), true


def temperature_file(random, days=40):
    true = {date(2022, 1, 1) + n * DAY: random.randrange(-300, 300) / 10 for n in range(days)}
    spelling, mark, minus = random.choice(DATES), random.choice(".,"), random.choice("-−")
    rows = [random.choice([["date", "temperature"], ["Dato", "Middeltemperatur (døgn)"]])]
    for day, degrees in true.items():
        rows.append([f"{day:{spelling}}", str(degrees).replace(".", mark).replace("-", minus)])
    return as_csv(random, rows), true


def damaged(random, text):
    for _ in range(random.choice([1, 1, 3])):
        at = random.randrange(len(text))
        piece = random.choice([random.choice(JUNK), text[at - 30 : at], random.choice(";,\n.:/")])
        text = text[:at] + piece + text[at + random.choice([0, 1, 4, 10]) :]
    return text


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file.csv").write_bytes(text.encode())
        return tmp_path / "file.csv"

    return save


def test_readings_come_back_as_they_were_written(saved):
    for seed in SEEDS:
        text, true = readings_file(Random(seed))
        if re.search(r"\d/\d", text) and not re.search(r"(1[3-9]|[23]\d)/", text):
            continue  # the day or the month could be first, which is refused
        readings, _ = in_order(read_meter(saved(text), "kWh").readings)
        read = [(on_the_clock(it.start), on_the_clock(it.end), it.quantity) for it in readings]
        assert read == true, seed
        assert len(list(gaps(readings))) == sum(a[1] != b[0] for a, b in pairwise(true)), seed


def test_temperatures_come_back_as_they_were_written(saved):
    for seed in SEEDS:
        text, true = temperature_file(Random(seed))
        assert read_temperatures(saved(text)) == true, seed


def test_a_damaged_file_is_refused_or_gives_a_finite_result(saved):
    installed = Installation(date(2023, 1, 1), date(2023, 1, 1))
    weather, results = temperature_file(Random(0), days=800)[1], []
    for seed in SEEDS:
        random = Random(seed)
        with suppress(Refusal):
            read_temperatures(saved(damaged(random, temperature_file(random)[0])))
        with suppress(Refusal):
            text, _ = readings_file(random, ["month"])
            meter = read_meter(saved(damaged(random, text)), "kWh")
            results.append(metered_saving(meter, installed, random.choice([weather, None])))
    assert results
    assert all(each.saved_quantity.is_finite() and each.margin >= 0 for each in results)


def test_days_with_offsets_are_read_across_a_change_of_the_clocks(saved):
    days = [with_offset(datetime(2023, 3, 25) + n * DAY).isoformat() for n in range(3)]
    meter = read_meter(saved("date,kWh\n" + "".join(f"{day},5\n" for day in days)), "kWh")
    assert [each.end - each.start for each in in_order(meter.readings)[0]] == [DAY] * 3


@pytest.mark.parametrize("unit", ["kWh/dag", "kWh per m²", "tusen kWh", "kWh x 1000"])
def test_a_rate_or_a_scale_under_the_heading_is_refused(saved, unit):
    with pytest.raises(Refusal, match="under a plain unit"):
        read_meter(saved(f"Fra;Til;Forbruk\n;;{unit}\n01.01.2024;01.02.2024;5"), "kWh")


@pytest.mark.parametrize("counter", [[*range(9), 8, *range(9, 23)], [*range(50, 62), *range(12)]])
def test_a_running_total_is_refused_though_it_rests_or_starts_again(saved, counter):
    rows = (f"{2022 + n // 12}-{n % 12 + 1:02},{total}" for n, total in enumerate(counter))
    with pytest.raises(Refusal, match="running total"):
        read_meter(saved("\n".join(["month,kWh", *rows])), "kWh")
