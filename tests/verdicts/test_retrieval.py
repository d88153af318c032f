"""What a run learns from earlier verdicts, and what promotion changes."""

from pathlib import Path

import pytest

from tests.site.scripted import APPROVE, DIMMING, LED
from tests.support import concept, index, write_files
from tests.verdicts.conftest import approach, write_project


def priors(outcome):
    return outcome["provenance"]["prior_verdicts"]


def findings_beside_units(cli):
    """The projects here have cost lines without units, which lint warns of."""
    findings = cli("lint", "--format", "json").json["findings"]
    return [finding for finding in findings if finding["rule"] != "missing-unit"]


def test_the_street_lights_expect_360855_and_dimming_inherits_nothing(cli, examples, settle):
    out = cli("run", "VEGLYS-FV-SOER", "--proposals-from-mandate").out
    assert (
        "445 500 NOK a year claimed; 360 855 NOK expected (borrowed),"
        " at the rate 0.81 of the verdict in vurdering-led-trinn-1.md"
    ) in out
    assert out.count("borrowed") == 1
    assert settle("veglys-fv-soer")["adaptiv-dimming"]["expected_saving"] is None


def test_a_model_cannot_borrow_a_rate_by_renaming_its_measure(cli, examples):
    replies = {"proposer": [LED, DIMMING | {"measure_type": "led-retrofit"}]}
    write_files(".", {"script.json": replies | {"checker": [APPROVE] * 2}})
    run = cli("run", "VEGLYS-FV-SOER", "--scripted-replies", "script.json", "--format", "json").json
    assert [(o["outcome_type"], bool(o["expected_saving"])) for o in run["outcomes"]] == [
        ("validated", True),
        ("validated", False),
    ]


def test_each_approach_is_told_its_own_verdicts_also_another_projects(settle, give, prompts):
    approaches = approach("led", "EL"), approach("pump", "HEAT"), approach("tap", "WATER")
    write_project("a", *approaches, codes=("EL", "HEAT", "WATER"))
    outcomes = settle("a")
    give(outcomes["led"], "adjust", "Timene er\nikke målt.", "0,81")
    give(outcomes["pump"], "reject", "For kaldt.")
    give(outcomes["tap"], "approve", "Unrelated.")
    write_project("b", approach("lamps", "EL"), approach("boiler", "HEAT"))
    lamps, boiler = prompts("b")
    assert (
        "- APPROVED WITH ADJUSTMENT. Measure led (A): Timene er ikke målt."
        " [realiseringsgrad=0.81; forventet_faktisk_NOK=24300]\n\n# Task"
    ) in lamps
    assert "- REJECTED. Measure pump (A): For kaldt.\n" in boiler
    assert "For kaldt" not in lamps
    assert "Timene" not in boiler
    assert "Unrelated" not in lamps + boiler


def test_codes_outweigh_type_and_type_outweighs_magnitude(settle, give):
    best_first = [
        approach("all", "EL", measure_type="LED"),  # 1.00
        approach("small", "EL", measure_type="led", claim=300),  # 0.85
        approach("code", "EL"),  # 0.75
        approach("half", "EL", "HEAT"),  # 0.45
        approach("type", "HEAT", measure_type="led"),  # 0.40
        approach("size-only", "HEAT"),
    ]
    write_project("a", *best_first)
    outcomes = list(settle("a").values())
    for outcome in outcomes:
        give(outcome, "approve")
    write_project("b", approach("x", "EL", measure_type="led"))
    ids = [outcome["verdict_id"] for outcome in outcomes]
    assert priors(settle("b", "--top-k", "9")["x"]) == ids[:5]
    assert priors(settle("b")["x"]) == ids[:3]


def test_what_has_no_key_uses_the_projected_candidates(prompts):
    root = write_project("a", {"id": "vague", "label": "Something"}, approach("pump", "HEAT"))
    seed = concept(type="verdict", decision="approved", description="Keyless.")
    write_files(root, {"index.md": index("project.md", "v.md"), "v.md": seed})
    assert ["Keyless." in prompt for prompt in prompts("a")] == [True, False]


def test_a_proposal_approved_as_it_stands_borrows_no_rate(examples, settle, give):
    give(settle("veglys-fv-soer")["led-trinn-1"], "approve")
    assert settle("veglys-fv-soer")["led-trinn-1"]["expected_saving"] is None


AWKWARD = 'Blåbær: "x"\n---\n[dead](nowhere.md) <img src=x> {{ y }} \x1b\x85\r# SECRET'


def test_a_promoted_verdict_lints_clean_counts_once_and_is_never_context(
    cli, settle, give, prompts, led
):
    give(led, "adjust", AWKWARD, "0,81")
    assert cli("promote", led["verdict_id"][:6]).code == 0
    assert "nothing was changed" in cli("promote", led["verdict_id"]).out
    assert findings_beside_units(cli) == []
    context = cli("context", "bundles/a").out
    assert not [word for word in ("SECRET", "0.81", "pproved") if word in context]
    assert prompts("a")[0].count("SECRET") == 1
    for inbox in ("ledger/inbox", "none"):
        again = settle("a", "--verdict-dir", inbox)["led"]
        assert priors(again) == [led["verdict_id"]]
        assert again["expected_saving"]["rate_from"]["path"] == f"verdict-{led['verdict_id']}.md"
    assert cli("pending", "--verdict-dir", "none").out == ""


def test_a_later_verdict_overrules_a_promoted_one(cli, settle, give, led):
    for rate in ("0.5", "0.9"):
        give(led, "adjust", rate=rate)
        cli("promote", led["verdict_id"])
    assert findings_beside_units(cli) == []
    alone = settle("a", "--verdict-dir", "none")["led"]
    assert [each["realization_rate"] for each in alone["earlier_verdicts"]] == [0.9]
    give(led, "reject")
    again = settle("a")["led"]
    assert [each["decision"] for each in again["earlier_verdicts"]] == ["rejected"]
    assert again["expected_saving"] is None


def test_a_promoted_verdict_without_a_type_does_not_take_the_candidates(cli, settle, give):
    write_project("a", approach("pump", "HEAT"), approach("led", "EL"))
    pump = settle("a")["pump"]
    give(pump, "approve")
    assert (cli("promote", pump["verdict_id"]).code, findings_beside_units(cli)) == (0, [])
    assert priors(settle("a")["led"]) == []


@pytest.mark.parametrize(
    ("answers", "bundle", "why"),
    [
        ((), "a", "no verdict has an id"),
        (("approve", "reject"), "a", "is a rejection"),
        (("approve",), "b", "is the bundle of B"),
        (("approve",), "fenced", "ends inside a code block"),
    ],
)
def test_a_refused_promotion_changes_nothing(cli, give, led, answers, bundle, why):
    write_project("b")
    write_files("bundles/fenced", {"index.md": "```\n"})
    for answer in answers:
        give(led, answer)
    before = {path: path.read_bytes() for path in Path("bundles").rglob("*.md")}
    result = cli("promote", led["verdict_id"], "--bundle-dir", f"bundles/{bundle}")
    assert (result.code, why in result.err) == (1, True)
    assert {path: path.read_bytes() for path in Path("bundles").rglob("*.md")} == before


def test_the_demo_shows_the_verdict_in_run_bs_prompt_only_and_leaves_nothing(cli):
    Path("bundlegate.toml").write_text("not settings")
    result = cli("demo")
    run_a, _, run_b = result.out.partition("The task in run B's prompt:")
    assert (result.code, "scripted" in run_a, "realiseringsgrad" in run_a) == (0, True, False)
    assert "plans say. [realiseringsgrad=0.8; forventet_faktisk_NOK=76800]" in run_b
    assert [path.name for path in Path().iterdir()] == ["bundlegate.toml"]
