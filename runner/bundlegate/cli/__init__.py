"""The command line: turns arguments into calls on a workspace, and results into text."""
