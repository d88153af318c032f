"""Builders for the files that tests feed to the command."""

import json
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
EXAMPLES = REPOSITORY / "bundles"
CORPORA = REPOSITORY.parent / "shared" / "corpora"


def write_files(root, files):
    """Text and bytes are written as they are, anything else as JSON; None writes nothing."""
    for name, content in files.items():
        if content is None:
            continue
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2, ensure_ascii=False)
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def concept(body="Text.\n", type="reference", **fields):
    """Field values are YAML, as a person would type them."""
    keys = "".join(f"{key}: {value}\n" for key, value in {"type": type, **fields}.items())
    return f"---\n{keys}---\n{body}"


def index(*targets):
    return "# Index\n\n" + "".join(f"- [link]({target})\n" for target in targets)


def project(lines=None, bands=None, **baseline_keys):
    """The files of a run-ready bundle. `lines` maps each code to its quantity and unit cost."""
    lines = lines or {"EL": (300_000, 1.0)}
    items = {code: {"quantity": q, "unit_cost": price} for code, (q, price) in lines.items()}
    first = next(iter(items))
    return {
        "index.md": index("project.md"),
        "project.md": concept("There are 200 lamps, each saving 150 kWh.\n", type="project"),
        "cost-baseline.json": {"project_id": "P", "items": items, **baseline_keys},
        "validator-input.json": {
            "project_id": "P",
            "measure": "New lamps",
            "affected_items": [{"code": first, **items[first]}],
            "claimed_saving_nok": 1,
            "assumptions": bands or {},
        },
    }
