import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support import write_files


@pytest.fixture
def baseline(cli):
    """Runs `baseline` on a sheet's text or bytes, or on a path."""

    def run(content, *options, name="sheet.csv"):
        Path("cost-baseline.json").unlink(missing_ok=True)
        if not isinstance(content, Path):
            content = write_files(".", {name: content}) / name
        return cli(
            "baseline", content, "--project-id", "P", "--out", "cost-baseline.json", *options
        )

    return run


@pytest.fixture
def lines(baseline):
    """The derived lines, as {code: (quantity, unit cost)}."""

    def run(*arguments, **keywords):
        result = baseline(*arguments, **keywords)
        assert result.code == 0, result.err
        items = json.loads(Path("cost-baseline.json").read_bytes())["items"]
        return {code: (line["quantity"], line["unit_cost"]) for code, line in items.items()}

    return run


@pytest.fixture
def refused(baseline):
    """The message of a refusal that wrote nothing."""

    def run(*arguments, **keywords):
        result = baseline(*arguments, **keywords)
        assert result.code == 1, result.out
        assert not Path("cost-baseline.json").exists()
        return result.err

    return run


@pytest.fixture
def total(lines):
    def run(*arguments, **keywords):
        return round(sum(q * price for q, price in lines(*arguments, **keywords).values()), 2)

    return run


@pytest.fixture
def hints(refused, total):
    """Each proposed option with its total, which following it has been seen to give."""

    def run(sheet, **keywords):
        found = re.findall(r"^  (--.*?)  gives ([\d. ]+) in", refused(sheet, **keywords), re.M)
        found = [(flags, promised.replace(" ", "")) for flags, promised in found]
        for flags, promised in found:
            assert total(sheet, *shlex.split(flags), **keywords) == float(promised)
        return {flags: float(promised) for flags, promised in found}

    return run
