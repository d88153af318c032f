"""Follows a comment's figures to their lines, as an expert does."""

import re
from urllib.parse import unquote

from tests.github.fake_github import git


def figures_in(comment, repo):
    """Each linked figure of the formulas, with its file and the text of the line it leads to."""
    found = {}
    for formula in re.findall(r"^\*\*Formula:\*\* (.*)", comment, re.MULTILINE):
        link = r"\[([^\]]+)\]\(\S+?/blob/([0-9a-f]{40})/(\S+?)\?plain=1#L(\d+)\)"
        for figure, commit, path, line in re.findall(link, formula):
            file = git(repo.github.origin, "show", f"{commit}:{unquote(path)}")
            found[figure] = unquote(path), file.split("\n")[int(line) - 1]
    return found


def lead_to_their_lines(comment, repo, count):
    figures = figures_in(comment, repo)
    assert len(figures) == count, comment
    for figure, (_, line) in figures.items():
        assert figure.split()[0] in re.sub(r"(?<=\d)[ ,](?=\d{3})|\.0+", "", line), (figure, line)
