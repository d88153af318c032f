import json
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
