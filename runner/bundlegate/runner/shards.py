"""Shares out work and tokens. A run's tokens do not depend on how many shards there are."""

from collections.abc import Sequence


def token_shares(tokens: int, approaches: Sequence[int]) -> list[int]:
    """Each run's tokens, by its number of approaches. They never add up to more than the cap."""
    total = sum(approaches)
    return [tokens * count // total for count in approaches]


def balanced(sizes: Sequence[int], shards: int) -> list[int]:
    """Each item's shard, from 1: the largest item first, to the shard that holds least."""
    loads = [(0, 0)] * min(shards, len(sizes))
    chosen = [0] * len(sizes)
    for item in sorted(range(len(sizes)), key=lambda item: -sizes[item]):
        shard = loads.index(min(loads))
        loads[shard] = loads[shard][0] + sizes[item], loads[shard][1] + 1
        chosen[item] = shard + 1
    return chosen
