"""Records as terminal text and as JSON. Nothing here computes a result."""
