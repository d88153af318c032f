"""One run over several bundles, under one budget."""
