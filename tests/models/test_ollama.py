"""A real server and a real model. The model is too small to do the sums, so a rejection passes."""

import pytest

from tests.models.ollama import MODEL, installed, ollama
from tests.support import write_files

pytestmark = pytest.mark.skipif(not installed(), reason="needs Ollama: see .ci/tools/ollama.sh")

SETTINGS = "[profiles.local]\nmax_output_tokens = 1000\nparameters = {temperature = 0.7}\n"


def test_a_real_model_reaches_the_validator_with_a_parsed_proposal(cli, micro, tmp_path):
    write_files(".", {"bundlegate.toml": SETTINGS})
    with ollama(tmp_path, window=4096) as url:
        model = ("--base-url", url, "--model", MODEL, "--format", "json")
        run = ("run", "--bundle-dir", "b", "--mandate", "one.json", "--max-rounds", 1, *model)
        # The model samples, and may decline or ramble, so it gets several tries.
        result = next(r for r in (cli(*run) for _ in range(12)) if r.code or r.json["outcomes"])
    assert result.code == 0, result.err
    assert "window 4 096 tokens (as the server reports)" in result.err
    [proposal], [outcome] = result.json["proposals"], result.json["outcomes"]
    assert {item["code"] for item in proposal["proposal"]["affected_items"]} <= {"ENERGI-TOTAL-EL"}
    assert outcome["judgement"]["reason"]
    assert outcome["token_usage"]["estimated_tokens"] == 0
