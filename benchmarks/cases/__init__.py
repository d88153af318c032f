"""One file per table. Each has `tables(bench)`, and a docstring that states its method."""
