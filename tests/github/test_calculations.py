"""An expert gets from a comment to the formula, the doubts and each figure's line."""

import json
import re

from tests.github.figure_links import figures_in, lead_to_their_lines
from tests.github.hosted import OFFICE
from tests.support import concept, index


def with_approach(repo, **changes):
    mandate = json.loads(repo.read(f"{OFFICE}/mandate.json"))
    mandate["approaches"][0] |= changes
    return mandate


def test_the_gates_and_a_runs_comment_link_each_figure_at_its_commit(repo, ci):
    concept_file = f"{OFFICE}/led-retrofit.md"
    moved = repo.read(concept_file).replace("\n#", "\nA new first line.\n\n#", 1)
    ci(repo.propose({concept_file: moved}))
    [gate] = repo.said("gate")
    lead_to_their_lines(gate, repo, 5)
    assert "led-retrofit in bygg-energi-mikro: traced 🟢" in gate
    assert re.search(r"− \[36 W\]\(\S+\)\) × ", gate)  # its bracket closes on the figure
    ci(repo.comment("writer", "/bundlegate run"))
    lead_to_their_lines(repo.said("pr1")[0], repo, 4)


def test_a_doubt_is_named_and_nothing_is_green(repo, ci):
    mandate = with_approach(repo, calculation="300000 kWh * 10.5 % * 1.00 NOK/kWh")
    ci(repo.propose({f"{OFFICE}/mandate.json": mandate}))
    [gate] = repo.said("gate")
    assert "**Doubt:** 10.5 % is assumed" in gate
    assert "| 10.5 % | **Assumed** |" in gate
    assert "🟢" not in gate


def test_a_figure_in_a_standard_leads_to_that_file(repo, ci):
    mandate = with_approach(
        repo, calculation="300000 kWh * 11 % * 1.00 NOK/kWh", citations=["norm:på sikt.md"]
    )
    files = {
        "bundles/norm/index.md": index("<på sikt.md>"),
        "bundles/norm/på sikt.md": concept("Such a measure saves 11 %.\n"),
        f"{OFFICE}/index.md": repo.read(f"{OFFICE}/index.md").replace(
            "---\n", "---\nreferences: [norm]\n", 1
        ),
        f"{OFFICE}/mandate.json": mandate,
    }
    ci(repo.propose(files))
    figures = figures_in(repo.said("gate")[0], repo)
    assert figures["11 %"] == ("bundles/norm/på sikt.md", "Such a measure saves 11 %.")
