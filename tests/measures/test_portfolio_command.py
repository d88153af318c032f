"""`portfolio`: what to fund, in each of the forms that it is shown in."""

import json
import shutil
import zipfile
from decimal import Decimal
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from bundlegate.api import Refusal, Workspace
from bundlegate.app.scope import scope_of
from bundlegate.base.amounts import parse_amount
from bundlegate.measures.funding import records
from tests.manual.test_commands import git
from tests.measures.priced_project import approve, by_id, funded, measure, portfolio, write_project
from tests.site.crawl import content
from tests.support import REPOSITORY
from tests.verdicts.views import model_run, write_lights

PAGE = Path("build/site/_site/portfolio.html")

# By ratio, `small` comes first and leaves no room for the best set.
SMALL = measure("small", "A", 30_000, 100_000)
LARGE = measure("large", "B", 200_000, 900_000)
LOSER = measure("loser", "C", 10_000, 500_000)


def settings(economics="", site=""):
    Path("bundlegate.toml").write_text(f"[economics]\n{economics}\n[site]\n{site}\n")


@pytest.mark.parametrize(
    ("typed", "amount", "currency"),
    [
        *((text, 9_000_000, None) for text in ("9000000", "9 000 000", "9\u00a0000\u00a0000")),
        *((text, 9_000_000, None) for text in ("9.000.000", "9,000,000.00", "9_000_000", "9M")),
        *((text, 9_000_000, None) for text in ("kr 9 000 000,-", "kr. 9 mill.", "9 mkr", "9000k")),
        ("4,5 millioner kroner", 4_500_000, None),
        ("250.000", 250_000, None),
        ("250,000", 250_000, None),
        ("1 234,50", "1234.5", None),
        ("−5 000", -5000, None),
        ("9 MNOK", 9_000_000, "NOK"),
        ("9 mill", 9_000_000, None),
        ("9 mil", 9_000_000, None),
        ("2 mrd", 2_000_000_000, None),
        ("€2m", 2_000_000, "EUR"),
        ("500 TRY", 500, "TRY"),
    ],
)
def test_an_amount_is_read_as_people_type_it(typed, amount, currency):
    assert parse_amount(typed) == (Decimal(amount), currency)


@pytest.mark.parametrize("typed", ["", "lots", "1,250 mill", "9 00 000", "nan", "9" * 40, "-5"])
def test_a_budget_that_is_no_amount_is_refused(cli, typed):
    write_project(SMALL)
    result = cli("portfolio", f"--budget={typed}")
    assert (result.code, "budget" in result.err, result.out) == (1, True, "")


def test_the_budget_buys_the_highest_present_value_and_not_a_krone_more(cli):
    write_project(SMALL, LARGE, LOSER)
    approve(cli)
    assert funded(portfolio(cli, "--budget", "1 mill")) == {"small", "large"}
    report = portfolio(cli, "--budget", "999 999")
    assert funded(report) == {"large"}
    totals = report["totals"]
    assert (totals["investment"], totals["yearly_saving"]) == (900_000, 200_000)
    assert totals["npv"] == totals["by_basis"]["npv"]["expert"] == 722_179.16
    small, large, loser = (by_id(report)[name] for name in ("small", "large", "loser"))
    assert (large["payback_years"], large["savings_to_investment"]) == (4.5, 1.8)
    assert "why_not" not in large
    assert small["why_not"] == "it needs 100000, and 99999 is left of the budget"
    assert (loser["loses_money"], loser["why_not_kind"]) == (True, "loses-money")


def test_the_rates_are_used_and_printed(cli):
    write_project(measure("nist", "A", 100, 0, 15))
    settings("discount_rate = 0.03")
    assert by_id(portfolio(cli))["nist"]["npv"] == 1193.79
    settings("discount_rate = 0.0325\nprice_growth = 0.01")
    assert "rate of 3.25% and real price growth of 1%" in " ".join(cli("portfolio").out.split())
    cli("build")
    assert "rate of 3.25% and real price growth of 1%" in PAGE.read_text("utf-8")


def test_waiting_measures_are_funded_only_when_asked_for_and_are_marked(cli):
    write_project(SMALL, LARGE)
    approve(cli, "small")
    assert funded(portfolio(cli, "--budget", "1m")) == {"small"}
    report = portfolio(cli, "--budget", "1m", "--include-unreviewed")
    assert report["totals"]["by_basis"]["yearly_saving"]["unreviewed"] == 200_000
    assert cli("portfolio", "--include-unreviewed").out.count("UNREVIEWED") == 1


def test_each_rule_is_named_in_both_languages(cli):
    write_project(
        SMALL,
        measure("rival", "A", 20_000, 100_000),
        measure("barred", "B", 20_000, 100_000, excludes=["small"]),
        LOSER,
        measure("needy", "D", 1_000, 0, requires=["loser"]),
        measure("vague", "B", 5_000),
    )
    approve(cli)
    settings("budget = 9000000", 'language = "nb"')
    why = {name: each.get("why_not") for name, each in by_id(portfolio(cli)).items()}
    assert why == {
        "small": None,
        "rival": "it is an alternative to “Small”, on the cost line A",
        "barred": "it cannot be combined with “Small”",
        "loser": "it loses money",
        "needy": "it requires “Loser”, which is not funded",
        "vague": "it is not priced: its investment is not stated",
    }
    cli("gate")
    page = PAGE.read_text("utf-8")
    assert "Det kan ikke kombineres med «Small»." in page
    assert "Det er ulønnsomt." in page


def test_goals_follow_the_selection_rule_and_keep_one_off_savings_apart(cli):
    rival, once = measure("rival", "A", 20_000), measure("once", "D", 7_000, 0, recurs="once")
    write_project(SMALL, rival, LOSER, measure("vague", "B", 5_000), once)
    approve(cli, "small")
    Path("goals.json").write_text('{"target_saving_nok": 50000, "projects": {"P": 40000}}')
    settings('goals = "goals.json"\nbudget = 0')
    overall, own = portfolio(cli)["goals"]
    assert overall["by_basis"] == {
        "measured": 0,
        "expert": 30000,
        "borrowed": 0,
        "unreviewed": 5000,
    }
    assert overall["one_off_saving"] == 7_000
    assert portfolio(cli, "bundles/p")["goals"] == [own]
    settings('goals = "../goals.json"')
    assert "economics.goals" in cli("portfolio").err


def test_currencies_are_never_mixed(cli):
    write_project(SMALL)
    write_project(LARGE, name="q", currency="EUR")
    approve(cli)
    assert "several currencies" in cli("portfolio", "--budget", "5m").err
    assert "no measure is in SEK" in cli("portfolio", "--budget", "5m SEK").err
    assert funded(portfolio(cli, "--budget", "5m EUR")) == {"large"}
    settings("budget = 5000000")
    report = portfolio(cli)
    assert (funded(report), "EUR" in report["notes"][0]) == ({"small"}, True)
    assert portfolio(cli, "--currency", "eur")["budget"] is None


def test_a_mandate_with_errors_is_named_beside_the_plan(cli):
    write_project(SMALL)
    write_project(LARGE | {"calculation": "2 kWh + 3 NOK"}, name="q")
    Path("bundlegate.toml").write_text('[lint.rules]\nbroken-calculation = "error"')
    result = cli("portfolio", "--format", "json")
    assert (result.code, result.json["notes"][0].endswith("errors: q")) == (1, True)


def test_a_models_proposal_is_outdated_by_a_new_investment_in_the_mandate(cli):
    write_lights()
    mandate = json.loads(Path("bundles/a/mandate.json").read_text())

    def invest(amount):
        mandate["approaches"][0] |= {"investment": amount, "lifetime_years": 20}
        Path("bundles/a/mandate.json").write_text(json.dumps(mandate))

    invest(1_000_000)
    model_run(cli)
    approve(cli)
    assert portfolio(cli)["totals"]["investment"] == 1_000_000
    invest(2_000_000)
    (led,) = portfolio(cli)["measures"]
    assert led["why_not"] == "it is outdated: the mandate's investment has changed"


def test_the_memo_shows_the_costs_that_an_expert_approves(cli):
    write_project(measure("once", "A", 7_000, "4 * 500 NOK", grant=300, recurs="once"))
    cli("build")
    memo = content("build/site/_site/runs/gate-p/once.html").text
    for words in ("Investment 2,000 NOK", "Grant 300 NOK as stated", "7,000 NOK in total"):
        assert words in memo


def test_an_optimum_that_is_not_proven_says_so(cli, monkeypatch):
    write_project(SMALL, LARGE)
    approve(cli)
    *defaults, _ = records.FundingTerms.__new__.__defaults__
    monkeypatch.setattr(records.FundingTerms.__new__, "__defaults__", (*defaults, 0))
    assert portfolio(cli, "--budget", "950k")["proven"] is False
    assert "not proven" in " ".join(cli("portfolio", "--budget", "950k").out.split())


def test_the_table_fits_a_hundred_columns(cli):
    long = measure("a-measure-with-a-very-long-name-indeed", "D", 250_000, 999_000_000, 40)
    write_project(SMALL, LARGE, long)
    approve(cli)
    table = cli("portfolio", "--budget", "1m", "-v").out.partition("Not funded")[2]
    assert "900 000" in table
    assert max(map(len, table.splitlines())) <= 100


def test_the_workbook_holds_the_table_and_users_text_stays_text(cli):
    labels = ["=1+1", "{=SUM(A1)}", "https://example.org", "<r><t>x</t></r>", "<r>&</r>"]
    write_project(*(measure(f"m{n}", "A", 9_000 - n, 10, label=s) for n, s in enumerate(labels)))
    approve(cli)
    for _ in range(2):
        assert cli("portfolio", "--budget", "1m", "--out", "plan.xlsx").code == 0
    book = CalamineWorkbook.from_path("plan.xlsx")
    header, *rows = book.get_sheet_by_name("Measures", load_merged_cells=False).to_python()
    table = [dict(zip(header, row, strict=True)) for row in rows]
    assert [row["Measure"] for row in table] == labels
    assert [row["Funded"] for row in table] == ["Yes", "No", "No", "No", "No"]
    assert table[0]["Net present value"] == portfolio(cli)["totals"]["npv"]
    totals = book.get_sheet_by_name("Totals", load_merged_cells=False).to_python()
    assert ["Real discount rate", "4%"] in [row[:2] for row in totals]
    sheet = zipfile.ZipFile("plan.xlsx").read("xl/worksheets/sheet1.xml")
    assert (b"<f" in sheet, b"hyperlink" in sheet) == (False, False)


def test_the_workbook_never_replaces_another_file(cli):
    write_project(SMALL)
    Path("prices.xlsx").write_text("mine")
    assert cli("portfolio", "--out", "prices.xlsx").code == 1
    assert Path("prices.xlsx").read_text() == "mine"
    assert ".xlsx" in cli("portfolio", "--out", "plan.csv").err


def test_the_api_gives_the_plan(cli):
    write_project(SMALL, LARGE)
    report = Workspace.open().portfolio(budget=900_000, include_unreviewed=True, out="plan.xlsx")
    assert [row.standing.summary.approach_id for row in report.funding.selected] == ["large"]
    assert Path("plan.xlsx").is_file()
    with pytest.raises(Refusal):
        Workspace.open().portfolio(budget=float("nan"))


def test_the_comment_says_what_moves_in_and_out_of_the_funded_set(cli):
    write_project(SMALL)
    write_project(LARGE, name="q")
    settings("budget = 950000")
    approve(cli)
    git("init", "--initial-branch", "main")
    git("add", "bundles", "bundlegate.toml")
    git("commit", "--no-gpg-sign", "-m", "Bundles")
    cli("gate", "--base", "main", "--no-site")
    assert "funded set" not in Path("build/comment.md").read_text("utf-8")
    write_project(LARGE | {"investment": 940_000}, name="q")
    workspace = Workspace.open()
    # A workflow gates only the bundles that changed, but the budget is shared with the others.
    for scope in (None, scope_of(workspace, (), ["bundles/q/mandate.json"])):
        comment = workspace.gate(base="main", site=False, scope=scope).comment.read_text("utf-8")
        assert "**Into the funded set**: Small (P)" in comment
        assert "**Out of the funded set**: Large (Q): it waits for an expert" in comment


def test_a_fresh_clone_builds_a_portfolio_worth_showing(cli, examples):
    for name in ("bundlegate.toml", "goals.json"):
        shutil.copy(REPOSITORY / name, ".")
    shutil.copytree(REPOSITORY / "ledger", "ledger", ignore=_all_but_examples)
    report = portfolio(cli)
    assert funded(report) == {"led-trinn-1", "adaptiv-dimming", "entrance-thresholds"}
    assert {"done", "loses-money", "excluded"} <= {
        m.get("why_not_kind") for m in report["measures"]
    }
    assert cli("gate").code == 0
    page = PAGE.read_text("utf-8")
    for part in ("site:funded", "site:outside", "site:compared", 'class="curve"', 'class="goal"'):
        assert part in page


def _all_but_examples(folder, names):
    """Whoever tries the commands in a clone adds records of their own."""
    files = (Path(folder, name) for name in names if name.endswith(".json"))
    return [f.name for f in files if json.loads(f.read_text("utf-8")).get("by") != "example"]


@pytest.mark.parametrize("typed", ["2,4 mill", "2.4 MNOK", "kr 2 400 000,-", "2.400.000"])
def test_a_budget_is_read_alike_in_the_settings_and_on_the_command_line(cli, typed):
    write_project(measure("led", "A", 150_000, 400_000))
    assert portfolio(cli, "--budget", typed)["budget"] == 2_400_000
    Path("bundlegate.toml").write_text(f'[economics]\nbudget = "{typed}"')
    assert portfolio(cli)["budget"] == 2_400_000


def test_a_budget_in_the_settings_keeps_its_currency(cli):
    write_project(measure("here", "A", 150_000, 400_000))
    write_project(measure("abroad", "A", 150_000, 400_000), name="q", currency="EUR")
    Path("bundlegate.toml").write_text('[economics]\nbudget = "1m EUR"')
    assert funded(portfolio(cli, "--include-unreviewed")) == {"abroad"}
    assert portfolio(cli, "--currency", "NOK")["budget"] is None
    Path("bundlegate.toml").write_text('[economics]\nbudget = "plenty"')
    assert "economics.budget: 'plenty' is not an amount" in cli("portfolio").err


def test_lint_errors_are_not_taken_for_a_mandate_without_savings(cli):
    write_project(measure("led", "A", 150_000, 400_000))
    Path("bundles/p/project.md").write_text("No frontmatter")
    result = cli("portfolio")
    assert (result.code, "no mandate states" in result.out) == (1, False)
    assert "bundlegate lint" in result.out
