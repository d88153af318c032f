"""Plumbing that every package uses: errors, limits, text, JSON reading and safe writes."""
