import asyncio
import json
import threading
from contextlib import nullcontext
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.api import Workspace
from bundlegate.app.artefacts import open_bundle
from bundlegate.formats.announcement import Caps
from bundlegate.formats.mandate import Approach, Mandate
from bundlegate.formats.profile import Profile
from bundlegate.formats.work import TokenUsage
from bundlegate.llm import client
from bundlegate.llm.budget import Budget
from bundlegate.llm.chat import Call, ProviderFailure, Reply, Window
from bundlegate.llm.client import Models
from bundlegate.runner.job import Job
from bundlegate.runner.live import LiveRun
from bundlegate.runner.outbox import Outbox
from tests.models.server import APPROVE, LED, REJECT, Completion, Stream, error, sound
from tests.models.test_providers import error_with_200
from tests.models.wire import chunk
from tests.support import EXAMPLES

BEHAVIOURS = ["sound", "sound", "rejected", "prose", "tool", "no usage", "500", "429"]


@pytest.fixture(scope="module")
def artefact():
    return open_bundle(Workspace.open(), EXAMPLES / "bygg-energi-mikro")


class Provider:
    """Keeps its own bill, of up to a token a byte and the whole output cap, failed calls too."""

    def __init__(self, random):
        self.random, self.billed = random, 0

    def connected(self):
        return nullcontext()

    async def send(self, request, output_cap, on_chunk):
        behaviour, share = self.random.choice(BEHAVIOURS), self.random.choice([0.3, 1, 1])
        for _ in range(self.random.randrange(5)):
            await asyncio.sleep(0)
        if behaviour == "429":
            raise ProviderFailure("429", retry_after=0, lasting=False)
        sent = [m["content"] for m in request.messages], request.tools, request.schema
        size = len(json.dumps(sent, ensure_ascii=False, separators=(",", ":")).encode())
        usage = TokenUsage(
            input_tokens=int(size * share), output_tokens=int(output_cap * share), calls=1
        )
        self.billed += usage.total
        if behaviour == "500":
            raise ProviderFailure("500", may_be_billed=True, retry_after=0, lasting=False)
        if behaviour == "tool":
            return Reply("", (Call("1", "read_file", '{"path": "project.md"}'),), usage)
        review = REJECT if behaviour == "rejected" else APPROVE
        text = json.dumps(review if request.role == "checker" else LED)
        return Reply(
            "Hm." if behaviour == "prose" else text, (), None if behaviour == "no usage" else usage
        )


@settings(max_examples=80)
@given(
    cap=st.integers(1, 150_000),
    concurrency=st.integers(1, 6),
    approaches=st.integers(1, 6),
    jobs=st.integers(1, 2),
    output_cap=st.integers(100, 9000),
    random=st.randoms(use_true_random=True),
)
def test_spending_never_passes_the_cap(
    artefact, monkeypatch, cap, concurrency, approaches, jobs, output_cap, random
):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(client, "RATE_LIMIT_SECONDS", 0)
    profile = Profile(
        name="p",
        base_url="http://unused.invalid",
        model="m",
        concurrency=concurrency,
        max_output_tokens=output_cap,
    )
    provider = Provider(random)
    models = Models(profile, provider, Budget(cap), Window(100_000, "assumed"))
    agenda = tuple(Approach(id=f"a{n}", label="Sparing på lys") for n in range(approaches))
    job = Job("P", artefact, Mandate(objective="Save", approaches=agenda), Caps(max_tokens=cap))
    with TemporaryDirectory() as folder:
        outbox = Outbox(Path(folder))
        runs = [
            asyncio.run(LiveRun.start(job, models, outbox, None, "").finish()) for _ in range(jobs)
        ]
    recorded = sum(run.settlement.token_usage.total for run in runs)
    assert provider.billed <= recorded == models.budget.spent <= cap
    assert all(len(run.settlement.approaches) == approaches + 1 for run in runs)


def provider_behaviour(server, random, bills, honest=sound):
    """Answers in every way that a provider may. Most of them bill the whole output cap."""

    def answer(request):
        cap = request.body.get("max_tokens") or request.body["max_output_tokens"]
        usage = {"prompt_tokens": request.tokens * 2, "completion_tokens": cap}
        free = [error(429), error(200, code=429), error(400, code="content_filter")]
        signed = {"function": {"name": "search", "arguments": "{}"}, "extra_content": {"s": "x"}}
        paid = [
            *[Completion(honest(request), usage=usage)] * 4,
            Completion(honest(request), usage=None),
            Completion("{", "length", usage=usage),
            Completion(None, "stop", {"tool_calls": [{"id": "c", **signed}]}, usage),
            error(400, "Could not finish the message because max_tokens"),
            error(200, code=502),
            error_with_200(request, "{"),
            Stream([chunk({"content": "{"})]),
        ]
        place = random.randrange(len(paid) + len(free))
        bills.append(sum(usage.values()) if place < len(paid) else 0)
        return [*paid, *free][place]

    server.answer = answer


@settings(max_examples=12)
@given(cap=st.integers(5_000, 90_000), concurrency=st.integers(1, 4), seed=st.integers(0, 999))
def test_spending_never_passes_the_cap_through_the_sdk(live, server, wire, cap, concurrency, seed):
    provider_behaviour(server, Random(seed), bills := [])
    result = live("--max-tokens", cap, concurrency=concurrency, ask_for_window=False, **wire)
    used = result.json["settlement"]["tokens_by_role"].values()
    assert sum(bills) <= sum(u["input_tokens"] + u["output_tokens"] for u in used) <= cap


def from_the_menu(request):
    """Reads on for as long as it may, and rejects, so that every narrow question is asked."""
    form = request.body.get("text", {}).get("format") or request.body["response_format"]
    asked = form.get("json_schema", form)["schema"]["properties"]
    if "next" in asked:
        choice = {"found": "no", "next": asked["next"]["enum"][0], "query": "lighting"}
    elif request.role == "checker":
        choice = REJECT
    else:
        return LED
    return {key: choice[key] for key in asked}


@settings(max_examples=6)
@given(cap=st.integers(5_000, 200_000), concurrency=st.integers(1, 4), seed=st.integers(0, 999))
def test_nor_does_a_small_model_that_navigates(live, server, wire, cap, concurrency, seed):
    project = (EXAMPLES / "bygg-energi-mikro/project.md").read_text()
    Path("b/project.md").write_text(project + "\nMeasured. " * 20_000)
    provider_behaviour(server, Random(seed), bills := [], from_the_menu)
    profile = {"small_model": True, "ask_for_window": False, "max_output_tokens": 600}
    result = live("--max-tokens", cap, concurrency=concurrency, **profile, **wire)
    used = result.json["settlement"]["tokens_by_role"].values()
    assert sum(bills) <= sum(u["input_tokens"] + u["output_tokens"] for u in used) <= cap


def test_approaches_run_side_by_side_where_the_profile_allows(live, server):
    all_three = threading.Barrier(3, timeout=20)

    def together(request):
        all_three.wait()
        return sound(request)

    server.answer = together
    lines = live(concurrency=3).json["settlement"]["approaches"]
    assert [line["status"] for line in lines] == ["validated"] * 3


def test_a_budget_with_room_for_one_call_at_a_time_still_finishes(live, server):
    lines = live("--max-tokens", 18_000, concurrency=3).json["settlement"]["approaches"]
    assert [line["status"] for line in lines] == ["validated"] * 3
    assert server.billed <= 18_000
