"""What an exploration sends, counted with a real tokenizer from the requests that a loopback
server got. Tools, schemas and tool calls count as their compact JSON.

Needs `uv run --with 'tokenizers>=1'`. The tokenizer is SmolLM2's.
"""

import json
import subprocess
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

from benchmarks.bench import BUNDLEGATE, Bench, Table, Unavailable
from benchmarks.relevance import DATA
from bundlegate.base.text_pages import pages
from bundlegate.reading.reading_tools import PAGE_CHARACTERS
from tests.models.server import ModelServer, Received, call
from tests.support import concept, index, project, write_files

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRAMING = 5  # the chat template's tokens around each message
READ = "dokument-1.md"
SIZES = [4_000, 130_000, 110_000, *[12_100] * 36]
EVIDENCE = {"adjudication": "adjudicated", "verified": "{by: 'process:bench', at: 2027-01-01}"}
CASES = {"no provenance": 0, "the file is evidence": 1, "all are evidence": len(SIZES)}
IDEAS = {
    "nattsenking": "Demp veglyset om natten. Dim the lights at night.",
    "vask": "Vask tunnelen sjeldnere. Stream fewer tool calls.",
    "vifter": "Styr viftene etter målt luftkvalitet. Limit retries and usage.",
}
REVISION = "Se bare på tiltak som ikke krever nye investeringer."

Count = Callable[[str], int]


def tables(bench: Bench) -> Iterator[Table]:
    count = _tokenizer()
    lines = (DATA / "norwegian.txt").read_text(encoding="utf-8").splitlines()[2:]
    norwegian = [line.partition(" | ")[2].replace(" | ", ". ") for line in lines]
    manual = bench.corpus("pydantic-ai") / "pages/docs/ai/core-concepts/agent.md"
    english = manual.read_text(encoding="utf-8").splitlines()[20:]
    rows = []
    for language, source in (("Norwegian", norwegian), ("English", english)):
        bodies = [_text(source, size, count) for size in SIZES]
        sizes = [sum(map(count, bodies)), count(bodies[0])]
        for name, evidence in CASES.items():
            folder = bench.scratch / f"explore-{len(rows)}"
            requests = _explore(folder, bodies, evidence)
            sent = sum(_tokens(request, count) for request in requests)
            rows.append([f"{language}, {name}", *sizes, len(requests), sent])
    header = ["39 documents", "Tokens in all", "In the file read", "Calls", "Tokens sent"]
    yield Table(
        "An exploration: one revision, one file read to its end, 3 approaches", header, rows
    )


def _tokenizer() -> Count:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise Unavailable("it needs `uv run --with 'tokenizers>=1'`") from None
    tokenizer = Tokenizer.from_pretrained(TOKENIZER).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def _text(lines: list[str], tokens: int, count: Count) -> str:
    text = []
    for line in cycle(f"{line}\n" for line in lines if "](" not in line):
        text.append(line)
        if (tokens := tokens - count(line)) <= 0:
            break
    return "".join(text)


def _explore(folder: Path, bodies: list[str], evidence: int) -> list[Received]:
    """The first `evidence` documents have provenance."""
    files = {
        f"dokument-{n}.md": concept(
            body, title=f"Driftshåndbok, del {n}", **(EVIDENCE if n <= evidence else {})
        )
        for n, body in enumerate(bodies, 1)
    }
    write_files(folder / "b", project() | {"project.md": None, "index.md": index(*files)} | files)
    write_files(folder, {"bundlegate.toml": "[profiles.local]\ncontext_window = 128000\n"})
    plan = {"steps": ["List dokumentene.", "Les delen om drift.", "Se etter tiltak uten utlegg."]}
    last_page = len(pages(bodies[0].strip("\n"), PAGE_CHARACTERS))
    ideas = [{"label": n, "description": text, "citations": [READ]} for n, text in IDEAS.items()]
    finding = {"concept": READ, "quote": bodies[0][:80], "outcome": "survived"}
    with ModelServer() as server:
        server.replies = [
            {"steps": [*plan["steps"][:2], "Se etter alle slags tiltak."]},
            plan,
            call("list_bundles"),
            call("read_bundle"),
            *(call("read_file", path=READ, page=page + 1) for page in range(last_page)),
            "DONE",
            {"approaches": ideas},
            {"findings": [finding | {"id": name} for name in IDEAS]},
        ]
        command = [BUNDLEGATE, "explore", "Hvor kan vi spare på driften?", "--bundle-dir", "b"]
        subprocess.run(
            [*command, "--plan-review", "--base-url", server.url],
            input=f"revise {REVISION}\napprove\n".encode(),
            cwd=folder,
            capture_output=True,
            check=True,
        )
    return server.requests


def _tokens(request: Received, count: Count) -> int:
    body, messages = request.body, request.body["messages"]
    parts = [
        body.get("tools"),
        body.get("response_format"),
        *(m.get("tool_calls") for m in messages),
    ]
    structure = (json.dumps(p, ensure_ascii=False, separators=(",", ":")) for p in parts if p)
    return count(request.text) + sum(map(count, structure)) + FRAMING * (len(messages) + 1)
