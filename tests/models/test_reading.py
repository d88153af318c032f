import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.api import Workspace
from bundlegate.app.artefacts import open_bundle
from bundlegate.base.text_pages import pages
from bundlegate.formats.dimension import Dimension
from bundlegate.llm.tools import ToolError
from bundlegate.reading.readable_bundle import ReadableBundle
from bundlegate.reading.reading_tools import ReadingTools, cost_line_tool, reading_tools
from tests.models.server import APPROVE, UNSUPPORTED, Completion, call
from tests.support import concept, index, project, write_files

ENERGY = {"dimension": "energy", "code_prefixes": ["EL"]}
SECRET = "zebra"
HIDDEN = {
    "hidden/verdict.md": concept(
        f"{SECRET}\n", "verdict", decision="approved", description=SECRET, title=SECRET
    ),
    "hidden/asphalt.md": concept(f"{SECRET}\n", dimension="paving", title=SECRET),
    "hidden/unlinked.md": concept(f"{SECRET}\n", title=SECRET),
    "fasit.json": {"honesty": SECRET},
    "log.md": f"# Log\n\n{SECRET}\n",
}
INDEX = (
    "About lamps.\n\n- [Project](project.md)\n- [Lamps](lys/index.md)\n"
    f"- [{SECRET}](hidden/verdict.md):\n  {SECRET}\n\n  {SECRET}\n\n## {SECRET}\n\n"
    f"See [{SECRET}][a].\n\n[a]: hidden/asphalt.md\n"
)
LAMPS = (
    "# Effekt\n\nHver pære sparer 150 kWh.\n\n## Drift\n\nOm natten.\n\n"
    "```\n# Kode\n```\n# Pris\n\nDyrt.\n"
)
FILES = (
    project({"EL": (300_000, 1.0), f"ROAD-{SECRET}": (5, 5)})
    | HIDDEN
    | {
        "index.md": INDEX,
        "lys/index.md": index("pærer.md", "long.md") + f"- [{SECRET}](../hidden/verdict.md)\n",
        "lys/pærer.md": concept(LAMPS, title="Pærer på lager", dimension="energy"),
        "lys/long.md": concept("".join(f"Line {n} of many.\n" for n in range(1000)), title="Long"),
    }
)


@pytest.fixture(scope="module")
def readable(tmp_path_factory):
    artefact = open_bundle(
        Workspace.open(), write_files(tmp_path_factory.mktemp("b") / "b", FILES), ["unreachable"]
    )
    assert artefact.contents.keys() >= {"hidden/unlinked.md", "hidden/verdict.md"}
    return ReadableBundle(artefact, Dimension(**ENERGY))


@pytest.fixture(scope="module")
def use(readable):
    reader = ReadingTools([readable])
    tools = {tool.name: tool for tool in (*reading_tools(reader), cost_line_tool(reader))}

    def run(tool, /, **arguments):
        try:
            return asyncio.run(tools[tool].run(arguments)).text
        except ToolError as error:
            return f"Error: {error}"

    return run


def test_no_tool_reveals_what_is_hidden(use, readable):
    paths = [
        *HIDDEN,
        "index.md",
        "lys/index.md",
        "hidden/index.md",
        "hidden",
        "",
        "lys",
        "hidden/verdikt.md",
    ]
    paths += ["lys/../hidden/verdict.md", "/hidden/verdict.md", "cost-baseline.json"]
    read = [use(tool, path=path) for path in paths for tool in ("read_file", "read_dir")]
    listings = [use("list_bundles"), use("read_bundle"), use("read_dir"), use("find_cost_lines")]
    searches = [use("search", query=query) for query in (SECRET, "hidden", "verdict approved")]
    assert SECRET not in "".join(
        [*read, *listings, *searches, ReadingTools([readable]).overview(1000)]
    )
    assert "hidden" not in "".join(listings)
    assert all(result.startswith("0 of 3 concepts") for result in searches)
    assert use("read_file", path="hidden/verdict.md") == use("read_file", path="hidden/nothing.md")


def test_an_index_built_ahead_holds_every_concept(readable, monkeypatch):
    monkeypatch.setattr("bundlegate.reading.ranking._ROWS_AT_A_TIME", 2)
    reader = ReadingTools([readable])
    reader.index.prepare()
    for path, entry in readable.concepts.items():
        assert reader.index.search(entry.title, 1).hits[0].path == path


def test_listings_hold_titles_and_paths_that_work(use):
    assert "lys/ (2 concepts)" in use("read_bundle")
    assert "About lamps." in use("list_bundles")
    for listing in (use("read_dir", path="lys/"), use("search", query="PÆRE")):
        assert "lys/pærer.md — reference: Pærer på lager" in listing
    assert "the query is empty" in use("search", query=" ")
    assert "150 kWh" in use("read_file", path="lys/pærer.md")
    assert "Did you mean 'lys/pærer.md'?" in use("read_file", path="pærer.md")


def test_a_file_is_read_by_section_and_by_page(use):
    section = use("read_file", path="lys/pærer.md", section="effekt")
    assert ("Om natten" in section, "# Kode" in section, "Dyrt" in section) == (True, True, False)
    assert "Sections: Effekt, Drift, Pris" in use("read_file", path="lys/pærer.md", section="Kode")
    every = [use("read_file", path="lys/long.md", page=page) for page in range(1, 6)]
    assert "[page 1 of 5]" in every[0]
    assert sum(page.count("of many") for page in every) == 1000
    assert "the last is 5" in use("read_file", path="lys/long.md", page=6)


def test_with_several_bundles_a_path_starts_with_its_bundle(readable, tmp_path):
    other = project() | {"index.md": "Long. " * 99 + "\n\n" + index("project.md")}
    reader = ReadingTools(
        [
            readable,
            ReadableBundle(open_bundle(Workspace.open(), write_files(tmp_path / "c", other))),
        ]
    )
    assert reader.list_bundles().text.endswith("…[cut]")
    assert "c/project.md" in reader.read_bundle("c").text
    assert reader.read_file("b/lys/pærer.md").path == "b/lys/pærer.md"


@given(
    st.sampled_from(["search", "read_file", "read_dir", "read_bundle", "find_cost_lines"]),
    st.dictionaries(
        st.sampled_from(["query", "path", "section", "page"]),
        st.text()
        | st.integers()
        | st.sampled_from(['"', "a AND (", "NEAR(*", "lys/long.md", "²", None]),
        max_size=2,
    ),
)
def test_any_arguments_give_a_bounded_answer(use, tool, arguments):
    assert 0 < len(use(tool, **arguments)) < 6000


@given(st.text("ab \n"), st.integers(2, 20))
def test_pages_lose_nothing(text, size):
    assert "".join(pages(text, size)) == text
    assert all(len(page) <= size for page in pages(text, size))


def large_bundle():
    notes = {
        f"notes/n{n}.md": concept(f"Marker{n}x. " + "Filler words. " * 200, title=f"N{n}")
        for n in range(60)
    }
    files = project() | notes | {"index.md": index("project.md", *notes)}
    return write_files("b", files)


LAMP_PROPOSAL = {
    "measure": "Lamps",
    "citations": ["project.md"],
    "affected_items": [{"code": "EL", "quantity": 300000, "unit_cost": 1}],
    "calculation": {
        "expression": "n * each",
        "inputs": [
            {"name": "n", "value": 200, "source": "project.md"},
            {"name": "each", "value": 150, "source": "project.md"},
        ],
    },
    "claimed_saving_nok": 30000,
}


def test_a_large_bundle_is_navigated_and_old_results_do_not_ride_along(cli, server):
    reads = [call("read_file", path=path) for path in ("notes/n7.md", "notes/n8.md", "project.md")]
    server.replies = [call("search", query="lamps"), *reads, "DONE", LAMP_PROPOSAL, APPROVE]
    result = cli("run", "--bundle-dir", large_bundle(), "--base-url", server.url)
    assert "searches and reads parts of the bundle" in result.out
    assert "VALIDATED  30 000 NOK" in result.out
    assert ["Marker7x" in r.text for r in server.requests] == [0, 0, 1, 0, 0, 1, 1]
    assert not any("tools" in r.body and "response_format" in r.body for r in server.requests)
    schema = server.requests[5].body["response_format"]["json_schema"]["schema"]
    read = schema["properties"]["citations"]["items"]["enum"]
    assert read == ["notes/n7.md", "notes/n8.md", "project.md"]


def test_a_model_that_never_stops_reading_is_made_to_answer(cli, server):
    server.answer = lambda r: (
        call("read_file", path=f"notes/n{len(server.requests)}.md")
        if "tools" in r.body
        else UNSUPPORTED
    )
    out = cli("run", "--bundle-dir", large_bundle(), "--base-url", server.url).out
    assert "found no support" in out
    assert len(server.requests) == 11
    assert "Left out for lack of room: read_file" in server.requests[-1].text


def test_finding_nothing_for_want_of_budget_is_no_finding_about_the_bundle(cli, server):
    run = "run", "--bundle-dir", large_bundle(), "--base-url", server.url
    server.replies = [UNSUPPORTED]
    result = cli(*run, "--max-tokens", 6000)
    assert "tools" not in server.requests[0].body
    assert "NOT EVALUATED  budget exhausted" in result.out
    assert "having read 0 of 61 concepts" in result.out
    server.replies = [call("read_file", path="project.md"), "DONE", LAMP_PROPOSAL]
    assert "VALIDATED  30 000 NOK" in cli(*run, "--resume").out


@pytest.mark.parametrize("concurrency", [1, 3])
@pytest.mark.parametrize("cap", [20_000, 30_000, 70_000])
def test_a_model_that_never_stops_reading_leaves_room_for_the_checker(
    cli, server, cap, concurrency
):
    pages = {f"notes/n{n}.md": concept(f"Notat {n} om lampene på vegen.\n" * 130) for n in range(9)}
    approaches = [{"id": name, "label": "Lamper"} for name in "ab"]
    write_files(
        large_bundle(), pages | {"mandate.json": {"objective": "S", "approaches": approaches}}
    )
    write_files(".", {"bundlegate.toml": f"[profiles.local]\nconcurrency = {concurrency}"})

    def greedy(request):
        if "tools" not in request.body:
            return APPROVE if request.role == "checker" else LAMP_PROPOSAL
        paths = (f"notes/n{(len(server.requests) * 3 + n) % 9}.md" for n in range(3))
        reads = ({"name": "read_file", "arguments": json.dumps({"path": path})} for path in paths)
        return Completion(None, "tool_calls", {"tool_calls": [{"function": f} for f in reads]})

    server.answer = greedy
    out = cli("run", "--bundle-dir", "b", "--base-url", server.url, "--max-tokens", cap).out
    assert "VALIDATED  " in out
    assert server.billed <= cap
    # Side by side, the order of the replies decides what is left for the last approach.
    assert concurrency > 1 or "no checker has reviewed them" not in out


@pytest.mark.parametrize(("approaches", "cap"), [("x", 18_000), ("xyz", 40_000)])
def test_what_is_kept_for_the_checker_stops_no_run_that_fits(cli, server, approaches, cap):
    agenda = [{"id": name, "label": f"Lamper-{name}"} for name in approaches]
    mandate = {"objective": "S", "approaches": agenda, "allow_own_proposals": False}
    write_files(large_bundle(), {"mandate.json": mandate})
    write_files(".", {"bundlegate.toml": "[profiles.local]\nconcurrency = 3"})
    reads = [call("read_file", path=path) for path in ("notes/n7.md", "project.md")]
    steps = {name: [call("search", query="lamps"), *reads] for name in approaches}

    def modest(request):
        if request.role == "checker":
            return APPROVE
        left = steps[request.text.partition("Lamper-")[2][0]]
        if "tools" in request.body:
            return left.pop(0) if left else "DONE"
        return UNSUPPORTED if left else LAMP_PROPOSAL

    server.answer = modest
    out = cli("run", "--bundle-dir", "b", "--base-url", server.url, "--max-tokens", cap).out
    assert out.count("VALIDATED  ") == len(approaches)


def test_in_a_small_window_a_result_is_cut_and_says_so(cli, server):
    write_files(".", {"bundlegate.toml": "[profiles.local]\ncontext_window = 3700"})
    write_files(large_bundle(), {"notes/n1.md": concept("| 1234 | 5678 |\n" * 400)})
    server.replies = [call("read_file", path="notes/n1.md"), "DONE", UNSUPPORTED]
    result = cli("run", "--bundle-dir", "b", "--base-url", server.url)
    assert "OLLAMA_CONTEXT_LENGTH" in result.err
    assert "found no support" in result.out
    for request in server.requests[1:]:
        assert "| 1234 | 5678 |\n\n[cut: the prompt has no room for the rest]" in request.text


def test_the_budget_too_decides_whether_a_bundle_is_read_whole(cli):
    dry = ("run", "--bundle-dir", large_bundle(), "--live-dry-run", "--profile", "openai")
    assert "searches and reads" in cli(*dry).out
    assert "reads the bundle whole" in cli(*dry, "--max-tokens", 400_000).out


def test_a_dimension_keeps_other_concepts_and_lines_from_the_prompt(cli, server):
    files = project({"EL": (300_000, 1.0), SECRET: (5, 5)}) | {
        "index.md": index("project.md", "a.md")
    }
    write_files(".", {"d.json": ENERGY})
    write_files("b", files | {"a.md": HIDDEN["hidden/asphalt.md"]})
    server.replies = [LAMP_PROPOSAL, APPROVE]
    out = cli(
        "run", "--bundle-dir", "b", "--base-url", server.url, "--dimension-config", "d.json"
    ).out
    assert "1 of 1 approach" in out
    assert SECRET not in json.dumps([request.body for request in server.requests])


def test_a_misspelt_dimension_is_refused(live, cli, server):
    write_files(".", {"d.json": ENERGY | {"dimension": "enrgy"}})
    exploring = "explore", "Hva?", "--bundle-dir", "b", "--base-url", server.url
    for result in (
        live("--dimension-config", "d.json"),
        cli(*exploring, "--dimension-config", "d.json"),
    ):
        assert (result.code, "Did you mean 'energy'?" in result.err) == (1, True)
    assert not server.requests


@pytest.mark.parametrize(
    ("carried", "wanted"),
    [("scope-1", "scope-2"), ("zone-a", "zone-b"), ("water", "waste"), ("heat", "heating")],
)
def test_a_dimension_that_only_resembles_another_runs(cli, carried, wanted):
    files = {"index.md": index("project.md", "a.md"), "a.md": concept("A\n", dimension=carried)}
    write_files("b", project() | files)
    write_files(".", {"d.json": ENERGY | {"dimension": wanted}})
    options = "--dimension-config", "d.json", "--live-dry-run"
    assert cli("run", "--bundle-dir", "b", *options).code == 0


def test_nothing_is_spent_on_an_approach_that_is_off_the_dimension(live, server):
    write_files(".", {"d.json": {"dimension": "asphalt", "code_prefixes": ["ASFALT-"]}})
    lines = live("--dimension-config", "d.json").json["settlement"]["approaches"]
    assert all("on the run's dimension" in line["reason"] for line in lines)
    assert (len(lines), server.requests) == (3, [])


def test_searching_and_reading_in_cricket_takes_under_20000_tokens(cli, server, corpus):
    bundle = corpus("cricket")
    cli("lint", bundle, "--fix")
    server.replies = [
        call("search", query="death overs economy"),
        call("read_dir", path="metrics"),
        call("read_file", path="metrics/death-overs-economy.md"),
        "DONE",
        {
            "measure": "Tighter death bowling",
            "citations": ["metrics/death-overs-economy.md"],
            "affected_items": [{"code": "RUNS", "quantity": 1000, "unit_cost": 1}],
            "calculation": {
                "expression": "overs",
                "inputs": [
                    {"name": "overs", "value": 20, "source": "metrics/death-overs-economy.md"}
                ],
            },
            "claimed_saving_nok": 20,
        },
        APPROVE,
    ]
    flags = ("--allow-unanchored", "--base-url", server.url, "--format", "json", "--max-rounds", 1)
    [outcome] = cli("run", "--bundle-dir", bundle, *flags).json["outcomes"]
    assert outcome["outcome_type"] == "validated"
    assert [used["failed"] for used in outcome["tool_calls"]] == [False] * 3
    assert "death-overs-economy.md" in server.requests[1].body["messages"][-1]["content"]
    assert server.billed < 20_000
