"""A small model is asked narrow questions: what to read next, a verdict, and then its reason."""

import json
from pathlib import Path

import pytest

from tests.exploration.material import IDEA, LAMPS, PLAN
from tests.models.server import APPROVE, LED, REJECT, UNSUPPORTED, call, error
from tests.models.test_one_line import LINES, saved, write_bundle
from tests.support import concept, index, write_files

DONE = {"found": "yes", "next": "search", "query": ""}


def read(path, **found):
    return {"next": path, **found}


def search(query):
    return {"found": "no", "next": "search", "query": query}


def options(request, key="next"):
    return request.body["response_format"]["json_schema"]["schema"]["properties"][key].get("enum")


@pytest.fixture
def run(cli, server):
    """Runs `p` on a server that says it is llama.cpp, with Ollama's default window."""
    write_bundle("EL")
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 4096}}

    def run(*replies, rounds=1):
        server.replies = list(replies)
        flags = ("--base-url", server.url, "--max-rounds", rounds, "--format", "json")
        result = cli("run", "--bundle-dir", "p", *flags).json
        assert len(server.requests) == len(replies)
        return result

    return run


@pytest.fixture
def large(run):
    notes = {
        "note.md": concept("Savings: the pumps would use 13 % less.\n", title="Savings"),
        "long.md": concept("Boilers. " + "Filler words.\n" * 200 + "The end.\n", title="Long"),
        **{f"n{n}.md": concept("Filler words. " * 200, title=f"N{n}") for n in range(8)},
    }
    write_files("p", notes | {"index.md": index(*notes)})


def test_the_program_searches_first_and_the_model_picks_what_to_read(run, server, large):
    [outcome] = run(read("note.md"), DONE, saved("13 %"), APPROVE)["outcomes"]
    assert outcome["evidence"] == "traced"
    assert [used["tool"] for used in outcome["tool_calls"]] == ["search", "read_file"]
    first, second, answer, _ = server.requests
    assert (options(first), options(second)) == (["note.md"], ["search"])
    assert "would use 13 % less" in answer.text
    assert not any("tools" in request.body for request in server.requests)


def test_it_can_search_again_and_turn_a_page(run, server, large):
    pages = (read(label, found="no") for label in ("long.md", "long.md, page 2"))
    run(read("note.md"), search("boilers"), *pages, DONE, UNSUPPORTED)
    assert ["The end." in request.text for request in server.requests] == [0, 0, 0, 0, 1, 1]
    assert "long.md, page 2" in options(server.requests[3])


@pytest.mark.parametrize("reply", [search("Savings"), search("x") | {"next": "y"}, "Hello"])
def test_a_repeated_or_unusable_choice_ends_the_reading(run, large, reply):
    [line] = run(read("note.md"), reply, UNSUPPORTED)["settlement"]["approaches"]
    assert "having read 1 of 10 concepts" in line["reason"]


def test_the_best_hit_is_read_along_with_the_first_choice(run, server, large):
    write_files("p", {"n0.md": concept("Savings were item 4. " + "Filler. " * 99, title="N0")})
    [outcome] = run(read("n0.md"), DONE, saved("13 %"), APPROVE)["outcomes"]
    assert options(server.requests[0]) == ["note.md", "n0.md"]
    assert (len(outcome["tool_calls"]), outcome["evidence"]) == (3, "traced")


def test_what_the_approach_cites_is_opened_unasked(run, server, large):
    mandate = json.loads(Path("p/mandate.json").read_text())
    mandate["approaches"][0]["citations"] = ["note.md"]
    write_files("p", {"mandate.json": mandate})
    assert run(DONE, saved("13 %"), APPROVE)["outcomes"][0]["evidence"] == "traced"


@pytest.mark.parametrize("cap", [9_000, 14_000, 100_000])
def test_one_that_never_finds_enough_keeps_the_cap_and_is_reviewed(cli, server, large, cap):
    def answer(request):
        asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
        if "next" not in asked:
            return APPROVE if request.role == "checker" else saved("13 %")
        choice = {"found": "no", "next": options(request)[0], "query": "filler"}
        return {key: choice[key] for key in asked}

    server.answer = answer
    out = cli("run", "--bundle-dir", "p", "--base-url", server.url, "--max-tokens", cap).out
    assert "VALIDATED  17 550 NOK" in out
    assert server.billed <= cap


def test_an_exploration_reads_from_the_menu_too(cli, server):
    write_files(".", {"bundlegate.toml": "[profiles.local]\nsmall_model = true"})
    server.replies = [PLAN, read("lys/natt.md"), DONE, {"approaches": [IDEA]}, {"findings": []}]
    bundle = write_files("b", LAMPS)
    cli("explore", "Står lyset på?", "--bundle-dir", bundle, "--base-url", server.url)
    [approach] = json.loads(Path("mandate.json").read_text())["approaches"]
    assert approach["label"] == IDEA["label"]
    assert "lys/natt.md" in options(server.requests[1])
    assert "<result of='read_file" in server.requests[3].text


def test_a_profile_can_let_the_model_call_tools_itself(run, server, large):
    write_files(".", {"bundlegate.toml": "[profiles.local]\nsmall_model = false"})
    run(call("read_file", path="note.md"), "DONE", saved("13 %"), APPROVE)
    assert "tools" in server.requests[0].body


def test_the_smallest_example_is_read_whole_with_examples_in_4096_tokens(live, server):
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 4096}}
    server.replies = [saved("200 * 60 W") | {"citations": ["led-retrofit.md"]}, LED, APPROVE]
    result = live("--mandate", "one.json").json
    assert result["outcomes"][0]["outcome_type"] == "validated"
    assert len(server.requests) == 3
    for request in server.requests:
        assert "Desks keep 500 lx" in request.text
        assert len(request.body["messages"]) > 2


def test_a_reason_is_never_asked_for_beside_examples_that_give_one(run, server):
    formula = saved("1.5 NOK/kWh - 1.4 NOK/kWh")
    [outcome] = run(formula, REJECT | {"reason": "Copied."}, {"reason": "Its own."})["outcomes"]
    assert outcome["attempts"][0]["checker_reason"] == "Its own."
    for request in server.requests:
        asked = request.body["response_format"]["json_schema"]["schema"]["properties"]
        answers = [m["content"] for m in request.body["messages"] if m["role"] == "assistant"]
        for key in asked.keys() & {"rationale", "reason"}:
            assert not any(json.loads(answer).get(key) for answer in answers)


@pytest.mark.parametrize("failure", [error(401), "Because."])
def test_a_rejection_stands_though_its_reason_never_comes(cli, run, server, failure):
    server.replies, server.answer = [saved("13 %"), {"verdict": "reject"}], lambda _: failure
    command = ("run", "--bundle-dir", "p", "--base-url", server.url, "--max-rounds", 1)
    assert "rejected" in cli(*command).out
    server.answer = lambda _: APPROVE
    cli(*command, "--resume")
    outcome = json.loads(Path("ledger/outbox/run-001-a-outcome.json").read_text())
    assert (outcome["outcome_type"], outcome["checker_verdict"]) == ("rejected", "reject")


def test_the_reason_is_asked_for_with_the_passages_that_were_judged(run, server, large):
    write_files("p", {"n0.md": concept("Savings on the pumps are forbidden.", title="N0")})
    run(read("n0.md"), DONE, saved("13 %"), REJECT, {"reason": "It is forbidden."})
    assert all("are forbidden" in request.text for request in server.requests[-2:])


def test_a_choice_that_is_not_on_the_menu_is_recorded(run, large):
    result = run(read("note.md"), search("x") | {"next": "y"}, UNSUPPORTED)
    assert [each["reason"] for each in result["parse_failures"]] == ["'y' is not on the menu"]


def test_of_many_cost_lines_the_largest_are_looked_up_unasked(run, server):
    small = {f"L{n}": {"quantity": 1, "unit_cost": n + 1} for n in range(200)}
    mandate = {"objective": "Save", "approaches": [], "allow_own_proposals": True}
    baseline = {"project_id": "P", "items": small | LINES}
    write_files("p", {"cost-baseline.json": baseline, "mandate.json": mandate})
    run(DONE, UNSUPPORTED)
    assert "STAFF" in server.requests[-1].text


def test_preflight_says_that_a_model_which_calls_tools_gets_a_menu(cli, run, server):
    server.replies = [{"ready": True}, call("search", query="light"), "Nothing."]
    assert "set small_model = false" in cli("preflight", "--base-url", server.url).out
