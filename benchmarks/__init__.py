"""Timings beside the peers, in one run: `uv run python -m benchmarks [CASE…]`."""
