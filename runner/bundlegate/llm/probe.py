"""Asks Ollama, llama.cpp or vLLM for its context window, without generating a token."""

import asyncio
import json
from contextlib import suppress
from typing import Any, NamedTuple

from bundlegate.llm.chat import Unanswered
from bundlegate.llm.endpoint import Endpoint

SECONDS = 5
_OTHER_SERVER = (Unanswered, TimeoutError, ValueError, LookupError, TypeError, AttributeError)


class ServerFacts(NamedTuple):
    window: int | None = None
    is_llama_cpp: bool = False  # or Ollama, which is built on it: a schema becomes a grammar


async def probe(endpoint: Endpoint, models: list[str]) -> ServerFacts:
    """Find the smallest window among the models, if the server reports windows."""
    for ask, is_llama_cpp in ((_ollama, True), (_llama_cpp, True), (_vllm, False)):
        with suppress(*_OTHER_SERVER):
            windows = [int(await ask(endpoint, model)) for model in models]
            if min(windows) > 0:
                return ServerFacts(min(windows), is_llama_cpp)
    return ServerFacts()


async def _ollama(endpoint: Endpoint, model: str) -> Any:
    async def loaded() -> dict[str, Any]:
        running = (await _get(endpoint, f"{_root(endpoint)}/api/ps"))["models"]
        return {m["name"].removesuffix(":latest").lower(): m["context_length"] for m in running}

    name = model.removesuffix(":latest").lower()
    if name not in await loaded():
        # Ollama tells only of a loaded model, and a request with no prompt loads it.
        await endpoint.post(f"{_root(endpoint)}/api/generate", {"model": model})
    return (await loaded())[name]


async def _llama_cpp(endpoint: Endpoint, model: str) -> Any:
    properties = await _get(endpoint, f"{_root(endpoint)}/props")
    return properties["default_generation_settings"]["n_ctx"]


async def _vllm(endpoint: Endpoint, model: str) -> Any:
    listed = (await _get(endpoint, "/models"))["data"]
    return {entry["id"]: entry for entry in listed}[model]["max_model_len"]


def _root(endpoint: Endpoint) -> str:
    return endpoint.profile.base_url.rstrip("/").removesuffix("/v1")


async def _get(endpoint: Endpoint, path: str) -> Any:
    async with asyncio.timeout(SECONDS):
        return json.loads(await endpoint.get(path))
