"""A project that names a standard, and a proposal that needs a figure from each."""

from tests.support import concept, index, project

SECRET = "zebra"
LINE = {"quantity": 300_000, "unit_cost": 1.5, "unit": "kWh"}
BASELINE = {"project_id": "P", "items": {"EL": LINE}}


def naming(names):
    return f"---\nreferences: {names}\n---\n" + index("project.md")


def night(hours=2000):
    return concept(f"Lighting may be dimmed for {hours} hours a year.\n", title="Night level")


PROJECT = project({"EL": (300_000, 1.5)}) | {
    "index.md": naming("[rules]"),
    "project.md": concept("Dimming lowers the load by 12 kW.\n", type="project"),
    "cost-baseline.json": BASELINE,
    "mandate.json": {
        "objective": "Save",
        "allow_own_proposals": False,
        "approaches": [{"id": "dim", "label": "Dim", "affected_codes": ["EL"]}],
    },
}
STANDARD = {
    "index.md": "---\nbundle_id: rules-2027\n---\nRules for lighting.\n\n"
    f"- [Night](light/night.md)\n- [{SECRET}](verdict.md)\n- [{SECRET}](paving.md)\n",
    "light/night.md": night(),
    "verdict.md": concept(SECRET, "verdict", decision="approved", description=SECRET),
    "paving.md": concept(f"{SECRET} 2000 hours", dimension="paving"),
    "unlinked.md": concept(SECRET),
    "fasit.json": {"honesty": SECRET},
}
FILES = {
    **{f"bundles/p/{name}": content for name, content in PROJECT.items()},
    **{f"bundles/rules/{name}": content for name, content in STANDARD.items()},
    "energy.json": {"dimension": "energy", "code_prefixes": ["EL"]},
}


def proposal(source="rules:light/night.md"):
    return {
        "rationale": "The standard allows it.",
        "measure": "Dim at night",
        "citations": ["project.md", source],
        "affected_items": [{"code": "EL", "quantity": 300_000, "unit_cost": 1.5}],
        "calculation": {
            "expression": "load * hours * price",
            "inputs": [
                {"name": "load", "value": 12, "source": "project.md"},
                {"name": "hours", "value": 2000, "source": source},
                {"name": "price", "value": 1.5, "source": "cost-baseline.json"},
            ],
        },
        "claimed_saving_nok": 36_000,
    }
