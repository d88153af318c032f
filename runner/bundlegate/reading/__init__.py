"""The tools with which a model finds its way in bundles too large to read whole."""
