"""Everything between a prompt and a parsed answer. `desk.Desk.ask` is the way in."""
