"""Lint and the diff hold a mandate's calculations against the concepts that they cite."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import concept, index, project, write_files

SUM = "200 * (96 W - 36 W) * 2500 hours * 1.5 NOK/kWh"
LAMPS = (
    "There are 200 lamps. They burn for 2500 hours a year.\n\n"
    "The old lamp draws 96 W and the new one 36 W.\n"
)
TABLE = (
    "There are 200 lamps. They burn for 2500 hours a year.\n\n"
    "| Lamp | Power (W) |\n|---|---|\n| Old | 96 |\n| New | 36 |\n"
)


def mandate(*more, **keys):
    led = {"id": "led", "label": "LED", "affected_codes": ["EL"], "citations": ["lamps.md"]}
    led |= {"calculation": SUM} | keys
    approaches = [{key: value for key, value in led.items() if value is not None}, *more]
    return {"mandate.json": {"objective": "Save", "approaches": approaches}}


def baseline(line=None, **keys):
    items = {
        "EL": {"quantity": 300_000, "unit_cost": 1.5, "unit": "kWh"} | (line or {}),
        "UNUSED": {"quantity": 1, "unit_cost": 1},
    }
    return {"cost-baseline.json": {"project_id": "P", "items": items, **keys}}


def lamps(old="", new="", text=LAMPS):
    return {"lamps.md": concept(text.replace(old, new))}


FILES = (
    project({"EL": (300_000, 1.5)})
    | {"index.md": index("project.md", "lamps.md")}
    | (lamps() | baseline() | mandate())
)
NAMED = {
    "expression": "200 * saved * 2500 hours * 1.5 NOK/kWh",
    "inputs": [{"name": "saved", "value": 36, "source": "lamps.md"}],
}
ASSUMED = {
    "expression": f"{SUM} * share",
    "inputs": [{"name": "share", "value": 0.9, "source": "assumption"}],
}


@pytest.mark.parametrize(
    "files", [{}, mandate(calculation=ASSUMED), baseline(max_saving_share=0.01)]
)
def test_lint_accepts_a_declared_assumption_and_a_saving_above_the_ceiling(lint, files):
    assert lint(FILES | files) == []


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (lamps("96 W", "90 W"), "uses 96 W, which no cited source holds"),
        (lamps("36 W", "40 W") | mandate(calculation=NAMED), "lamps.md does not hold the figure"),
        (mandate(calculation="200 * 96 W * 1.5 NOK/kWh"), "is rejected"),
        (mandate(claimed_saving_nok=50_000), "is rejected"),
        (mandate(citations=["lamp.md"]), "Did you mean 'lamps.md'?"),
        (mandate(affected_codes=None), "is never checked"),
    ],
)
def test_lint_warns_at_the_line_of_a_calculation_that_does_not_hold(cli, files, words):
    [finding] = cli("lint", write_files("b", FILES | files), "--format", "json").json["findings"]
    assert (finding["rule"], finding["severity"]) == ("broken-calculation", "warning")
    assert words in finding["message"]
    assert '"calculation"' in Path(finding["path"]).read_text().splitlines()[finding["line"] - 1]


def test_a_context_set_is_held_against_its_bundle(cli):
    write_files("bundles/b", FILES | lamps("96 W", "90 W") | baseline({"unit": None}))
    Path("bundles/b/mandate.json").unlink()
    write_files("contexts/s", mandate() | {"bundle.txt": "name: b\nbundle_id: b\n"})
    found = {(f["rule"], f["path"]) for f in cli("lint", "--format", "json").json["findings"]}
    path = "contexts/s/mandate.json"
    assert found == {("broken-calculation", path), ("missing-unit", path)}


def test_only_a_few_lines_without_a_unit_are_reported_and_only_those_in_use(lint):
    files = project({f"L{n}": (10, 10) for n in range(300)})
    assert lint(files) == []
    codes = [f"L{n}" for n in range(200)]
    found = lint(files | mandate(affected_codes=codes, calculation=None, citations=None))
    assert found[:2] == [("missing-unit", "cost-baseline.json", line) for line in (4, 8)]
    assert len(found) == 10


def test_a_lint_with_no_calculation_loads_no_checker(cli):
    write_files("b", FILES | mandate(calculation=None))
    code = (
        "import sys; from bundlegate.cli.main import main; main(['lint', 'b']); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    ours = {
        name.split(".")[2] for name in loaded.split() if name.startswith("bundlegate.validator.")
    }
    assert ours == {"approach_links", "baseline", "ceiling"}


@pytest.fixture
def diff(cli):
    def run(new, old=None):
        sides = write_files("old/b", FILES | (old or {})), write_files("new/b", FILES | new)
        return cli("diff", *sides, "--format", "json").json["changes"]

    return run


def messages(changes, kind):
    return [change["message"] for change in changes if change["kind"] == kind]


@pytest.mark.parametrize(
    ("text", "old", "new", "told"),
    [
        (LAMPS, "96 W", "90 W", "line 6: 96 W → 90 W"),
        (LAMPS, "36 W", "36 kW", "line 6: 36 W → 36 kW"),
        (
            LAMPS,
            "The old lamp draws 96",
            "Hm.\n\nAn old lamp draws about 90",
            "line 8: 96 W → 90 W",
        ),
        (LAMPS, "draws 96 W", "from 1998 costs 40 NOK, draws 90 W", "line 6: 96 W → 90 W"),
        (LAMPS, " They burn for 2500 hours a year.", "", "line 4: 2500 hours a year is gone"),
        (
            TABLE,
            "| New | 36 |",
            "| Spare | 7 |\n| New | 30 |",
            "line 10: 36 → 30 (New · Power (W))",
        ),
    ],
)
def test_the_diff_names_an_edited_figure_and_what_it_breaks(diff, text, old, new, told):
    changes = diff(lamps(old, new, text), lamps(text=text))
    assert messages(changes, "figure") == [f"lamps.md, {told}; it breaks led"]
    assert messages(changes, "grade")[0].startswith("led goes from traced to assumed: ")


@pytest.mark.parametrize(
    ("old", "new"), [("There are", "It has 7 rooms.\n\nWe count"), ("96 W", "96 watts")]
)
def test_an_edit_around_a_figure_changes_none(diff, old, new):
    assert {change["kind"] for change in diff(lamps(old, new))} == {
        "context-edited",
        "context-size",
    }


def test_a_figure_that_is_edited_with_one_calculation_still_breaks_another(diff):
    other = mandate(id="other")["mandate.json"]["approaches"][0]
    new = lamps("36 W", "30 W") | mandate(other, calculation=SUM.replace("36", "30"))
    changes = diff(new, mandate(other))
    told = "lamps.md, line 6: 36 W → 30 W; it breaks other; it is used by led"
    assert messages(changes, "figure") == [told]
    assert changes[0]["message"] == "the calculated saving of led rises: 45 000 → 49 500"
    assert changes[0]["needs_review"]


def test_a_cell_in_a_summed_column_raises_the_saving_with_no_edit_to_the_mandate(diff):
    table = "| Room | Saved (kWh) |\n|---|---|\n| Hall | 1000 |\n| Gym | 2000 |\n"
    total = {"name": "saved", "source": "lamps.md", "column": "Saved", "aggregate": "sum"}
    summed = mandate(calculation={"expression": "saved * 1.5 NOK/kWh", "inputs": [total]})
    changes = diff(lamps("2000", "5000", table) | summed, lamps(text=table) | summed)
    assert (changes[0]["kind"], changes[0]["needs_review"]) == ("saving", True)
    assert "saved = 3000 kWh → 6000 kWh" in messages(changes, "figure")[0]


@pytest.mark.parametrize(
    ("old", "new", "reviewed"),
    [
        (mandate(calculation=None), {}, ["saving"]),
        (mandate(claimed_saving_nok=40_000), {}, ["saving"]),
        (mandate(calculation=None, claimed_saving_nok=45_000), {}, []),
        ({}, mandate(calculation=ASSUMED), []),
        ({}, baseline({"max_saving_share": 0.5}), ["saving-share"]),
        ({}, baseline({"max_saving_share": 0.2}), []),
        (baseline({"max_saving_share": 0.2}), {}, ["saving-share"]),
        ({}, baseline(period="total"), ["cost-total"]),
        ({}, baseline({"unit": "MWh"}), ["unit"]),
    ],
)
def test_what_may_raise_a_saving_is_reviewed_first(diff, old, new, reviewed):
    assert [change["kind"] for change in diff(new, old) if change["needs_review"]] == reviewed


def test_the_comment_shows_a_figure_edited_in_a_standard_unfolded(cli, git):
    root = "---\nreferences: [rules]\n---\n" + index("project.md")
    own = FILES | mandate(citations=["rules:lamps.md"]) | {"index.md": root, "lamps.md": None}
    write_files("bundles/b", own)
    write_files("bundles/rules", lamps() | {"index.md": index("lamps.md")})
    git("add", "--all")
    git("commit", "--message", "start")
    write_files("bundles/rules", lamps("96 W", "90 W", LAMPS.replace("200", "180")))
    cli("gate", "--base", "HEAD", "--no-site")
    comment = Path("build/comment.md").read_text(encoding="utf-8")
    above, _, _ = comment.partition("96 W → 90 W; it breaks led")
    assert above != comment
    assert "200 lamps → 180 lamps; it breaks led" in above
    assert above.count("<details") == above.count("<details open>") == 1
    assert "with 2 changed figures" in above


def test_a_figure_that_is_edited_alike_in_two_places_is_listed_once(diff):
    twice = f"{LAMPS}\nEach old one is rated at 96 W.\n"
    assert len(messages(diff(lamps("96", "90", twice), lamps(text=twice)), "figure")) == 1
