import json
from pathlib import Path

import pytest

from tests.exploration.material import IDEA, rule
from tests.support import index, write_files

ID = "slokk-veglyset-paa-natten"
REFUTED = {
    "reason": "Regelen forbyr det.",
    "concept": "regel.md",
    "quote": "Veglyset skal aldri slokkes om natten.",
    "outcome": "refuted",
}
SURVIVED = REFUTED | {"reason": "Ingenting taler mot.", "outcome": "survived"}


@pytest.fixture
def tested(explore):
    def run(files, *findings):
        write_files("b", files)
        replies = [f if isinstance(f, str) else {"findings": [{"id": ID} | f]} for f in findings]
        return explore("--format", "json", checker=replies).json["approaches"][0]["falsification"]

    return run


def ordered():
    return json.loads(Path("mandate.json").read_bytes())["approaches"]


@pytest.mark.parametrize(
    "files",
    [{}, rule(verified=None), rule(verified="2026-02-28"), rule("proposed")],
    ids=["no provenance", "never verified", "verified before it was written", "not adjudicated"],
)
def test_without_evidence_no_reply_can_decide(tested, files):
    result = tested(files, SURVIVED)
    assert result["outcome"] == "undecided"
    assert result["reason"] == "no concept counts as evidence, not even lys/natt.md"
    assert len(ordered()) == 1


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"status": "deprecated"}, "is deprecated"),
        ({"superseded_by": "project.md"}, "is superseded"),
        ({"stale_after": "2020-01-01"}, "is past its stale_after"),
        ({"stale_after": "2999-01-01", "status": "stable"}, ""),
    ],
)
@pytest.mark.parametrize("is_frozen", [False, True], ids=["folder", "artefact"])
def test_only_a_concept_in_force_is_evidence(cli, lamps, fields, why, is_frozen):
    replies = {
        "manager": [{"steps": ["Les."]}],
        "navigator": [{"call": {"name": "read_file", "arguments": {"path": "regel.md"}}}, "DONE"],
        "hypothesiser": [{"approaches": [IDEA | {"citations": ["regel.md"]}]}],
        "checker": [{"findings": [SURVIVED | {"id": ID}]}],
    }
    write_files("b", rule(**fields))
    write_files(".", {"script.json": replies})
    if is_frozen:
        cli("build", "b")
    [bundle] = Path("build").rglob("b.zip") if is_frozen else ["b"]
    out = cli("explore", "Hva?", "--bundle-dir", bundle, "--scripted-replies", "script.json").out
    assert ("SURVIVED" in out) == (not why)
    assert (f"no evidence: regel.md {why}" in out) == bool(why)


def test_one_adjudicated_verified_concept_lets_it_survive(tested):
    result = tested(rule(), SURVIVED)
    assert (result["outcome"], result["concept"]) == ("survived", "regel.md")
    assert (result["items_seen"], len(ordered())) == (1, 1)


def test_a_refuted_hypothesis_names_its_concept_and_leaves_the_mandate(cli, tested):
    result = tested(rule(), REFUTED)
    assert (result["outcome"], result["concept"]) == ("refuted", "regel.md")
    assert ordered() == []
    assert cli("run", "--bundle-dir", "b", "--mandate", "mandate.json", "--live-dry-run").code == 0


@pytest.mark.parametrize(
    ("findings", "why"),
    [
        ([REFUTED | {"concept": "lys/natt.md"}], "named no concept among the evidence"),
        ([SURVIVED | {"concept": ""}], "named no concept among the evidence"),
        ([REFUTED | {"quote": "Slokking er forbudt ved lov."}], "quoted no sentence of regel.md"),
        ([REFUTED | {"quote": ""}], "quoted no sentence of regel.md"),
        ([SURVIVED | {"quote": "Slokking er tillatt."}], "quoted no sentence of regel.md"),
        ([SURVIVED | {"quote": ""}], "quoted no sentence of regel.md"),
        ([REFUTED | {"id": "en-annen"}], "gave 0 findings for it"),
        (["Nei."] * 3, "none of the checker's 3 replies parsed"),
        ([], "ended before it was tested"),
    ],
)
def test_a_finding_that_does_not_rest_on_the_evidence_is_undecided(tested, findings, why):
    result = tested(rule(), *findings)
    assert result["outcome"] == "undecided"
    assert why in result["reason"]
    assert len(ordered()) == 1


def test_the_passage_that_matters_is_found_in_long_evidence(tested):
    filler = "Grøftene renskes hvert femte år av entreprenøren.\n" * 3_000
    result = tested(rule(body=f"{filler}{REFUTED['quote']}\n{filler}"), REFUTED)
    assert result["outcome"] == "refuted"
    assert result["passages_seen"] < 15 < result["evidence_passages"]


def test_evidence_that_it_cites_is_not_crowded_out_by_better_matches(tested):
    forbidden = "Armaturene må alltid være tent."
    files = {
        "lys/natt.md": rule(body=f"{forbidden}\n")["regel.md"],
        **rule(body="Noen vil slokke veglyset på natten, når vegen er tom.\n" * 1_000),
    }
    result = tested(files, REFUTED | {"concept": "lys/natt.md", "quote": forbidden})
    assert (result["outcome"], result["concept"]) == ("refuted", "lys/natt.md")


def test_hypotheses_that_share_their_evidence_share_a_call(explore):
    write_files("b", rule())
    ideas = {"approaches": [IDEA, IDEA | {"label": "Demp"}, IDEA | {"label": "Glemt"}]}
    reply = {"findings": [SURVIVED | {"id": "demp"}, REFUTED | {"id": ID}]}
    record = explore("--format", "json", hypothesiser=[ideas], checker=[reply]).json
    outcomes = [approach["falsification"]["outcome"] for approach in record["approaches"]]
    assert (record["completed"], outcomes) == (True, ["refuted", "survived", "undecided"])
    assert [approach["id"] for approach in ordered()] == ["demp", "glemt"]


@pytest.mark.parametrize("others", [3, 300], ids=["ranked by passage", "found by search first"])
@pytest.mark.parametrize("calls", [1, 2], ids=["one call", "a finding at a time"])
def test_in_much_evidence_each_hypothesis_gets_its_own(explore, others, calls):
    filler = "Grøftene renskes hvert femte år av entreprenøren.\n" * 150
    rules = {"vask": "Vask skal skje hver måned.", "vifter": "Vifter skal gå hele døgnet."}
    bodies = {f"g{n}.md": filler for n in range(others)}
    bodies |= {f"z{n}.md": f"{filler}{text}\n" for n, text in enumerate(rules.values())}
    files = {path: rule(body=body)["regel.md"] for path, body in bodies.items()}
    write_files("b", files | {"index.md": index("project.md", "lys/natt.md", "regel.md", *files)})
    ideas = [IDEA | {"label": name, "description": "Mindre."} for name in rules]
    findings = [
        REFUTED | {"id": name, "concept": f"z{n}.md", "quote": rules[name]}
        for n, name in enumerate(rules)
    ]
    checker = [{"findings": findings[start::calls]} for start in range(calls)]
    record = explore("--format", "json", hypothesiser=[{"approaches": ideas}], checker=checker).json
    assert [a["falsification"]["outcome"] for a in record["approaches"]] == ["refuted"] * 2
    assert record["tokens_by_role"]["checker"]["input_tokens"] < 5_000 * calls
