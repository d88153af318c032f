"""The schemas that are really sent, against the limits that OpenAI and Azure document."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundlegate.formats.replies import Draft
from bundlegate.llm.chat import Reply, Unparsable
from bundlegate.llm.parsing import parse_reply
from tests.models.server import APPROVE, LED, UNSUPPORTED, call
from tests.support import project, write_files

KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}


def nodes(schema, depth=1):
    yield schema, depth
    for child in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from nodes(child, depth + 1)
    for option in schema.get("anyOf", ()):
        yield from nodes(option, depth)


def sent_schemas(server):
    formats = [r.body["response_format"] for r in server.requests if "response_format" in r.body]
    assert all(format["json_schema"]["strict"] is True for format in formats)
    return [format["json_schema"]["schema"] for format in formats]


def check_both_subsets(schema):
    every = [node for node, _ in nodes(schema)]
    assert schema["type"] == "object"
    assert max(depth for _, depth in nodes(schema)) <= 5
    assert sum(len(node.get("properties", ())) for node in every) <= 100
    assert sum(len(node.get("enum", ())) for node in every) <= 1000
    assert len(json.dumps(schema)) <= 120_000
    for node in every:
        assert node.keys() <= KEYWORDS
        assert 0 < len(node.get("enum", "x")) <= 250
        if node.get("type") == "object":
            assert node["required"] == list(node["properties"])
            assert node["additionalProperties"] is False


def code_field(schema):
    return schema["properties"]["affected_items"]["items"]["properties"]["code"]


def test_codes_and_files_are_enums(live, server):
    live()
    on_one_line, checker, *_, own, _ = sent_schemas(server)
    for schema in (on_one_line, checker, own):
        check_both_subsets(schema)
    assert code_field(own)["enum"] == ["ENERGI-TOTAL-EL"]
    assert list(on_one_line["properties"]) == ["saved", "citations", "measure_type", "rationale"]
    assert "led-retrofit.md" in on_one_line["properties"]["citations"]["items"]["enum"]


@pytest.mark.parametrize("count", [120, 5000])
def test_a_large_baseline_fits_the_schema_and_the_prompt(cli, server, count):
    lines = {f"PROSESS-{n:05}": (1000 + n, 10) for n in range(count)}
    approach = {"id": "a", "label": "A", "affected_codes": ["PROSESS-00077"]}
    write_files(
        "b", project(lines) | {"mandate.json": {"objective": "Save", "approaches": [approach]}}
    )
    proposal = {
        "measure": "Fewer",
        "affected_items": [{"code": "PROSESS-00099", "quantity": 1099, "unit_cost": 10}],
        "calculation": {
            "expression": "quantity",
            "inputs": [{"name": "quantity", "value": 1099, "source": "cost-baseline.json"}],
        },
        "claimed_saving_nok": 1099,
    }
    server.replies = [
        UNSUPPORTED,
        call("find_cost_lines", query="00099"),
        "DONE",
        proposal,
        APPROVE,
    ]
    assert "1 of 2 approaches" in cli("run", "--bundle-dir", "b", "--base-url", server.url).out
    for schema in sent_schemas(server):
        check_both_subsets(schema)
    assert "PROSESS-00077" in code_field(sent_schemas(server)[0])["enum"]
    assert "PROSESS-00077: quantity 1077, unit_cost 10" in server.requests[0].text
    assert "PROSESS-00099: quantity 1099, unit_cost 10" in server.requests[3].text
    assert server.billed < 12_000


def test_bounds_go_only_to_a_server_that_takes_them(live, server):
    server.pages = {"/props": {"default_generation_settings": {"n_ctx": 8192}}}
    live("--mandate", "one.json")
    fields = sent_schemas(server)[0]["properties"]
    assert fields["citations"]["maxItems"] == 8
    assert fields["saved"]["maxLength"] == 600


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=5,
)


@given(
    st.dictionaries(st.sampled_from(list(Draft.model_fields)), VALUES, max_size=2),
    st.none() | st.integers(0, 600),
)
def test_any_reply_parses_or_is_called_unparsable(changes, cut):
    text = json.dumps(LED | changes)[:cut]
    try:
        draft = parse_reply(Reply(text), Draft)
    except Unparsable:
        assert changes or cut is not None
    else:
        assert draft.answer == "unsupported" or json.loads(draft.proposal.to_json())["measure"]
