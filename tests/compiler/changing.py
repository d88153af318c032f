"""The bundle that the diff's tests change."""

from tests.support import concept, index, project

MANDATE = {
    "objective": "Save",
    "approaches": [
        {"id": "led", "label": "LED", "affected_codes": ["EL"], "claimed_saving_nok": 80_000}
    ],
}
VERIFIED = "{by: human:a, at: 2026-01-01}"
OLD = project() | {
    "index.md": index("project.md", "a.md", "v.md"),
    "a.md": concept("[b](b.md)"),
    "b.md": concept(verified=VERIFIED),
    "v.md": concept(type="verdict", decision="rejected", description="No"),
    "mandate.json": MANDATE,
}


def changes(diff, **having):
    chosen = (change for change in diff["changes"] if having.items() <= change.items())
    return [(change["kind"], change["item"]) for change in chosen]
