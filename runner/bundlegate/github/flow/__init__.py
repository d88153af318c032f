"""What the action does on each event: gate, live run, verdict and promotion."""
