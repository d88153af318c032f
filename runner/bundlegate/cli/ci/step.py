"""One step of a workflow: what it was told, what it can reach, and what it reports."""

import os
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Literal, NamedTuple

from bundlegate.base.errors import Failure, Refusal, UsageError
from bundlegate.cli.terminal import warn
from bundlegate.formats.findings import Finding
from bundlegate.formats.settings import Settings
from bundlegate.formats.verdict import Verdict
from bundlegate.git.clone import Clone, Remote
from bundlegate.git.ledger_branch import Ledger
from bundlegate.github.api import Api, connect
from bundlegate.github.payloads import Event
from bundlegate.github.repository import Repository
from bundlegate.github.thread import Thread
from bundlegate.measures.inbox import Inbox


class Inputs(NamedTuple):
    """The action's inputs. Whatever is None comes from the settings."""

    paths: tuple[Path, ...]
    mode: Literal["lint", "dry-run", "live"]
    fail_on: Literal["error", "warning", "never"]
    profile: str | None
    max_rounds: int | None
    max_tokens: int | None
    top_k: int | None
    mcp_config: Path | None
    stage: Literal["all", "plan", "run", "merge"]
    shards: int
    shard: int | None
    app_login: str

    def over(self, settings: Settings) -> Settings:
        given = {name: getattr(self, name, None) for name in settings.run._fields}
        run = settings.run._replace(**{name: value for name, value in given.items() if value})
        return settings._replace(run=run)

    def roots(self, settings: Settings) -> tuple[Path, ...]:
        return self.paths or tuple(map(Path, settings.roots))


class Result(NamedTuple):
    status: Literal["passed", "failed", "done", "planned", "refused", "skipped"]
    summary: str = ""  # markdown
    outputs: Mapping[str, object] = {}
    findings: tuple[Finding, ...] = ()
    problems: tuple[str, ...] = ()  # each is an annotation on the job
    exit_code: int = 0

    def with_failure(self, what: str, failure: Failure) -> "Result":
        """A late failure fails the job, and takes nothing away from what it has to report."""
        problems = (*self.problems, f"{what}: {failure}")
        status = "failed" if self.status == "done" else self.status
        exit_code = self.exit_code or failure.exit_code
        return self._replace(status=status, problems=problems, exit_code=exit_code)


@dataclass(frozen=True)
class Step:
    inputs: Inputs
    event: Event
    scratch: Path

    @cached_property
    def repository(self) -> Repository:
        http = connect(variable("GITHUB_API_URL"), variable("BUNDLEGATE_TOKEN"))
        return Repository(Api(http, _wait), self.event.repository)

    @cached_property
    def remote(self) -> Remote:
        url = f"{self.web_url}.git"
        return Remote(url, variable("BUNDLEGATE_TOKEN"), os.environ, _wait)

    @cached_property
    def ledger(self) -> Ledger:
        ledger = Ledger(Clone.empty(self.remote, self.new_folder() / "ledger"))
        ledger.pull()
        return ledger

    @cached_property
    def default_branch(self) -> tuple[Clone, str]:
        """A clone of it, and its commit."""
        clone = Clone.empty(self.remote, self.new_folder() / "default")
        return clone, clone.check_out(f"refs/heads/{self.event.repository.default_branch}")

    @cached_property
    def first_verdicts(self) -> list[Verdict]:
        """The inbox as first read, for a step that adds nothing to it."""
        return Inbox(self.ledger.inbox).verdicts()

    @property
    def web_url(self) -> str:
        return f"{variable('GITHUB_SERVER_URL')}/{self.event.repository.full_name}"

    @property
    def job_url(self) -> str:
        return self.url_of(variable("GITHUB_RUN_ID"))

    def url_of(self, workflow_run: str) -> str:
        return f"{self.web_url}/actions/runs/{workflow_run}"

    def thread(self, number: int) -> Thread:
        return self._threads.setdefault(
            number, Thread(self.repository, number, self.inputs.app_login)
        )

    def new_folder(self) -> Path:
        """For work that nobody needs after the step."""
        return Path(mkdtemp(prefix="bundlegate-", dir=self.scratch))

    def require_writer(self, login: str, deed: str) -> None:
        if not self.repository.can_write(login):
            raise Refusal(f"{deed} needs write permission on this repository, which {login} lacks.")

    @cached_property
    def _threads(self) -> dict[int, Thread]:
        return {}


def variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise UsageError(f"{name} is not set: `ci` runs in GitHub Actions. Here, use `gate`")
    return value


def scratch_folder() -> AbstractContextManager[str]:
    """A runner empties its own after the job, which spares the step from deleting its clones."""
    on_runner = os.environ.get("RUNNER_TEMP")
    return nullcontext(on_runner) if on_runner else TemporaryDirectory()


def output_folder() -> Path:
    """For what later steps read."""
    return Path(mkdtemp(prefix="bundlegate-", dir=os.environ.get("RUNNER_TEMP") or None))


def _wait(seconds: float, why: str) -> None:
    warn(f"{why}; trying again in {seconds:.1f} seconds")
    time.sleep(seconds)
