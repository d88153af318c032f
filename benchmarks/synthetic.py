"""Seeded project bundles of any size, with prose, tables, code and cross-links."""

import json
import posixpath
import random
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from typing import Literal

Shape = Literal["flat", "deep"]  # one folder; or ten entries a folder, however deep that goes

SYLLABLES = "veg lys ar ma tur ef fekt må ler drift kø sty ring tun nel bygg var me ån sær"
CODE = "ENERGI-EL"


def write_bundle(root: Path, files: int, shape: Shape, paragraphs: int) -> None:
    chance = random.Random(files)
    words = ["".join(chance.choices(SYLLABLES.split(), k=2 + n % 3)) for n in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))  # Zipf's law

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    paths = [_path(number, shape) for number in range(_concepts_among(files, shape))]
    for number, path in enumerate(paths):
        parts = [
            f"---\ntype: {'reference' if number else 'project'}\ntitle: {prose(3)} {number}\n"
            f"description: {prose(12)}\ntags: [{words[number % 40]}, {words[40 + number % 7]}]\n"
            'generated: {by: process:benchmark, at: "2027-01-01"}\n---'
        ]
        for section in range(paragraphs):
            target = posixpath.relpath(chance.choice(paths), posixpath.dirname(path) or ".")
            parts.append(f"# {prose(2)}\n\n{prose(40)} **{section}** [{prose(2)}]({target}).")
            if section % 6 == 2:
                rows = (f"| {prose(1)} | {chance.randrange(10_000)} |" for _ in range(5))
                parts.append("| Post | Mengde |\n|---|--:|\n" + "\n".join(rows))
            if section % 12 == 4 and number % 4 == 0:
                parts.append(f"```sql\nSELECT {words[number % 99]} FROM t WHERE n > {number};\n```")
        _write(root / path, "\n\n".join(parts) + "\n")
    _write_indexes(root, paths)
    _write_numbers(root)


def _concepts_among(files: int, shape: Shape) -> int:
    return files - 1 if shape == "flat" else files * 9 // 10


def _path(number: int, shape: Shape) -> str:
    folders = "" if shape == "flat" else "".join(f"d{digit}/" for digit in str(number)[:-1])
    return f"{folders}c{number}.md"


def _write_indexes(root: Path, paths: list[str]) -> None:
    entries: dict[str, dict[str, None]] = defaultdict(dict)
    for path in paths:
        folder, name = posixpath.split(path)
        entries[folder][name] = None
        while folder:
            folder, name = posixpath.split(folder)
            entries[folder][f"{name}/index.md"] = None
    for folder, names in entries.items():
        links = "".join(f"- [{name}]({name})\n" for name in names)
        _write(root / folder / "index.md", f"# Contents of /{folder}\n\n{links}")


def _write_numbers(root: Path) -> None:
    line = {"quantity": 300_000, "unit_cost": 1.0}
    saving = {"claimed_saving_nok": 30_000}
    approach = {"id": "led", "label": "LED", "affected_codes": [CODE], **saving}
    candidate = {"measure": "LED", "affected_items": [{"code": CODE, **line}], **saving}
    _write(root / "cost-baseline.json", json.dumps({"project_id": "P", "items": {CODE: line}}))
    _write(root / "validator-input.json", json.dumps({"project_id": "P", **candidate}))
    _write(root / "mandate.json", json.dumps({"objective": "Save", "approaches": [approach]}))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
