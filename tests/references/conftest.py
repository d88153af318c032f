import pytest

from tests.compiler.conftest import git  # noqa: F401
from tests.models.conftest import own_environment, server  # noqa: F401
from tests.models.server import APPROVE
from tests.references.material import FILES, proposal
from tests.support import write_files


@pytest.fixture(autouse=True)
def bundles(cli):
    write_files(".", FILES)


@pytest.fixture
def run(cli):
    """Runs a bundle with a script, whose proposer cites the project and the standard."""

    def scripted(bundle="bundles/p", *options, **replies):
        write_files(
            ".", {"script.json": {"proposer": [proposal()], "checker": [APPROVE]} | replies}
        )
        return cli("run", "--bundle-dir", bundle, "--scripted-replies", "script.json", *options)

    return scripted
