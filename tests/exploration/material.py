"""A small bundle, and the replies of an exploration of it."""

from tests.models.server import call
from tests.support import concept, index, project

LAMPS = project() | {
    "index.md": index("project.md", "lys/natt.md", "regel.md"),
    "lys/natt.md": concept("Lyset står på hele natten, også når vegen er tom.\n"),
    "regel.md": concept("Veglyset skal **aldri** slokkes\nom natten.\n"),
}
PLAN = {"steps": ["Finn ut når lyset står på."]}
IDEA = {
    "label": "Slokk veglyset på natten",
    "description": "Lyset står på når vegen er tom.",
    "citations": ["lys/natt.md"],
    "affected_codes": ["EL"],
    "measure_type": "night-switch-off",
}
LOOKUPS = [
    call("list_bundles"),
    call("read_dir", path="lys"),
    call("read_file", path="lys/natt.md"),
]
READING = {
    "manager": [PLAN],
    "navigator": [*LOOKUPS, "DONE"],
    "hypothesiser": [{"approaches": [IDEA]}],
}


def rule(adjudication="adjudicated", verified="2026-06-01", body=None, **more):
    """`regel.md`, written in March, with provenance."""
    fields = {"adjudication": adjudication, "generated": "{by: 'process:x', at: 2026-03-01}"}
    if verified:
        fields["verified"] = f"[{{by: 'human:tester', at: {verified}}}]"
    body = body or "Veglyset skal **aldri** slokkes\nom natten.\n"
    return {"regel.md": concept(body, **fields, **more)}
