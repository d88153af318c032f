"""An adviser's year, from a price sheet to a measured saving, with commands alone and no JSON."""

import json
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from tests.factory.files import xlsx
from tests.measures.priced_project import by_id, portfolio, write_readings
from tests.support import write_files

MANDATE = Path("bundles/fv44/mandate.json")
NOTES = """# Tilstand

Vegen har 500 armaturer. Hver trekker 150 W i dag, og en ny trekker 90 W.

Anlegget brenner 4 000 timer i året.
"""
MEASURES = """ID;Tiltak;Kode;Beregning;Besparelse;Investering;Levetid;Krever;Type
led;Bytte til LED;EL;500 * (150 W - 90 W) * 4 000 timer * 1,20 kr/kWh;;1,2 mill;20;;lys
dimming;Dimming om natten;EL;;30 000;150k;15;led;styring
tunnel;LED i tunnelen;TUNNEL;;50 000;400 000;20;;lys
master;Nye master;DRIFT;;10 000;0,9 MNOK;30;;drift
"""


def prices(per_kwh):
    return xlsx(
        [
            ["Postnr", "Beskrivelse", "Enhet", "Mengde", "Enhetspris"],
            ["EL", "Strøm til veglys", "kWh", 1_100_000, per_kwh],
            ["TUNNEL", "Strøm til tunnel", "kWh", 300_000, 1.2],
            ["DRIFT", "Drift", "stk", 500, 400],
        ]
    )


def test_the_whole_year(cli):
    def do(*arguments):
        result = cli(*arguments)
        assert result.code == 0, result.out + result.err
        return result

    files = {"priser.xlsx": prices(1.2), "notater/tilstand.md": NOTES, "tiltak.csv": MEASURES}
    write_files(".", files)
    do(
        *("init", "bundles/fv44", "--project-id", "FV44", "--language", "nb"),
        *("--prices", "priser.xlsx", "--docs", "notater", "--measures", "tiltak.csv"),
        *("--project", "Veglys.", "--constraints", "Minst 5 lx.", "--measurement", "Måler."),
    )
    assert [each["investment"] for each in json.loads(MANDATE.read_bytes())["approaches"]] == [
        *(1_200_000, 150_000, 400_000, 900_000)
    ]
    ids = {name: each["verdict_id"] for name, each in by_id(portfolio(cli)).items()}
    expert = "--by", "fagperson", "--reason", "Kontrollert."
    do("verdict", ids["led"], "adjust", "--rate", "90%", *expert)
    for name in ("dimming", "master"):
        do("verdict", ids[name], "approve", *expert)

    do("portfolio", "--budget", "1,5 mill", "--out", "plan.xlsx")
    sheet = CalamineWorkbook.from_path("plan.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    header, *rows = sheet.to_python()
    assert {row[1]: row[header.index("Why not")] for row in rows} == {
        "Bytte til LED": "",
        "Dimming om natten": "",
        "LED i tunnelen": "it waits for an expert's verdict",
        "Nye master": "it loses money",
    }

    write_files(".", {"priser.xlsx": prices(1.8)})
    baseline = "bundles/fv44/cost-baseline.json"
    do("baseline", "priser.xlsx", "--project-id", "FV44", "--out", baseline, "--replace")
    assert by_id(portfolio(cli)).keys() == ids.keys()

    result = do(
        "actual", ids["led"], "--by", "rådgiver", *write_readings(), "--format", "json"
    ).json
    assert result["saved"] == pytest.approx(109_500 * 1.2, rel=0.001)
    after = by_id(portfolio(cli))
    assert (after["led"]["state"], after["led"]["expected"]) == ("measured", result["saved"])
    assert after["tunnel"]["expected"] == pytest.approx(50_000 * result["saved"] / 144_000, abs=5)
    do("gate")
    page = Path("build/site/_site/portfolio.html").read_text("utf-8")
    compared = page.partition("site:compared")[2]
    assert all(amount in compared for amount in ("144,000", "129,600", f"{result['saved']:,.0f}"))
