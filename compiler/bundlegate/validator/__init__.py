"""The deterministic judge of a proposal's numbers. Pure: no I/O, no clock, no model."""
