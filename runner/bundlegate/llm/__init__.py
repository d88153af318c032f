"""Calls language models within a token budget. Start at `session.ModelSession.ask`."""
