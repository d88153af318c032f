"""A small project with priced measures, for the tests of what to fund and what was saved."""

from datetime import date, timedelta
from pathlib import Path

from tests.support import concept, index, write_files

LINES = dict.fromkeys(("A", "B", "C", "D"), 1000000)


def measure(id, code, saving, investment=None, years=10, **more):
    priced = {} if investment is None else {"investment": investment, "lifetime_years": years}
    return {
        "id": id,
        "label": id.capitalize(),
        "affected_codes": [code],
        "claimed_saving_nok": saving,
        **priced,
        **more,
    }


def project_files(*measures, name="p", price=1, lines=LINES, unit="kWh", **baseline):
    items = {code: {"quantity": n, "unit_cost": price, "unit": unit} for code, n in lines.items()}
    code = next(iter(lines))
    files = {
        "index.md": index("project.md"),
        "project.md": concept(type="project"),
        "cost-baseline.json": {"project_id": name.upper(), "items": items, **baseline},
        "validator-input.json": {
            "project_id": name.upper(),
            "measure": "A measure",
            "affected_items": [{"code": code, "quantity": lines[code], "unit_cost": price}],
            "claimed_saving_nok": 1,
        },
        "mandate.json": {"objective": "Save", "approaches": list(measures)},
    }
    return {f"bundles/{name}/{path}": content for path, content in files.items()}


def write_project(*measures, **keys):
    write_files(".", project_files(*measures, **keys))


def portfolio(cli, *options):
    result = cli("portfolio", "--format", "json", *options)
    assert result.code == 0, result.err
    return result.json


def by_id(report):
    return {each["approach_id"]: each for each in report["measures"]}


def funded(report):
    return {each["approach_id"] for each in report["measures"] if each["selected"]}


def approve(cli, *names):
    """Approve the named measures, or all. Returns every verdict id, by approach."""
    ids = {name: each["verdict_id"] for name, each in by_id(portfolio(cli)).items()}
    for name in names or ids:
        assert cli("verdict", ids[name], "approve", "--by", "expert", "--reason", "Yes").code == 0
    return ids


def write_readings(before=3000, after=2700, months=24, wobble=5, unit="kWh"):
    """Monthly readings around an installation in January 2025, from the use on a day."""
    rows, start = [f"from,to,{unit}"], date(2024, 1, 1)
    for month in range(months + 1):
        end = (start + timedelta(31)).replace(day=1)
        daily = before if month <= 12 else after + wobble * (-1) ** month
        rows.append(f"{start},{end},{daily * (end - start).days}")
        start = end
    Path("readings.csv").write_text("\n".join(rows))
    return "--readings", "readings.csv", "--installed", "2025-01-01..2025-01-31"
