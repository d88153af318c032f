"""One step of a workflow: the action's inputs, its connections to GitHub, and its result."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Literal, NamedTuple

from bundlegate.api import Workspace
from bundlegate.app.ledger import Ledger, Records
from bundlegate.base.errors import Failure, FileFailure, Refusal, UsageError
from bundlegate.formats.findings import Finding
from bundlegate.git.clone import Clone, Remote
from bundlegate.git.ledger_branch import BRANCH, LedgerBranch
from bundlegate.github.api import Api, connect
from bundlegate.github.payloads import Event
from bundlegate.github.repository import Repository
from bundlegate.github.thread import Thread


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
    site: Literal["auto", "full", "none"]
    stage: Literal["all", "plan", "run", "merge", "site"]
    shards: int
    shard: int | None
    app_login: str

    def over(self, workspace: Workspace) -> Workspace:
        """Let these inputs take the place of the workspace's run settings."""
        settings = workspace.settings
        given = {name: getattr(self, name, None) for name in settings.run._fields}
        run = settings.run._replace(**{name: value for name, value in given.items() if value})
        return workspace.with_changes(settings=settings._replace(run=run))


class Result(NamedTuple):
    status: Literal["passed", "failed", "done", "planned", "refused", "skipped"]
    summary: str = ""  # markdown
    outputs: Mapping[str, object] = {}
    findings: tuple[Finding, ...] = ()
    problems: tuple[str, ...] = ()  # each is an annotation on the job
    exit_code: int = 0
    warnings: tuple[str, ...] = ()  # annotations too, which fail nothing

    def with_failure(self, what: str, failure: Failure) -> "Result":
        """Add a late failure. It fails the job, and what there was to report is kept."""
        problems = (*self.problems, f"{what}: {failure}")
        status = "failed" if self.status == "done" else self.status
        exit_code = self.exit_code or failure.exit_code
        return self._replace(status=status, problems=problems, exit_code=exit_code)


@dataclass(frozen=True)
class Step:
    inputs: Inputs
    event: Event
    scratch: Path
    checkout: Workspace  # what `actions/checkout` left in the working directory
    log: Callable[[Iterable[str]], None]

    def variable(self, name: str) -> str:
        return required_variable(self.checkout.environment, name)

    def with_ledger(self, workspace: Workspace) -> Workspace:
        """Give a workspace the ledger branch, so that no file of a pull request's counts as one."""
        return workspace.with_changes(ledger=self._ledger_folders)

    @cached_property
    def _ledger_folders(self) -> Ledger:
        """A command asks for the records many times, so they are read again only if they changed.

        No record is ever replaced, except by a pull, which moves the branch's tip.
        """
        folders = Ledger(self.ledger.outbox, self.ledger.inbox)
        read = lru_cache(1)(lambda *state: folders.read())

        def remembered() -> Records:
            names = (
                frozenset(os.listdir(each) if each.is_dir() else ()) for each in folders.folders
            )
            return read(self.ledger.tip, *names)

        return folders._replace(remembered=remembered)

    @cached_property
    def repository(self) -> Repository:
        http = connect(self.variable("GITHUB_API_URL"), self.variable("BUNDLEGATE_TOKEN"))
        return Repository(Api(http, self._wait), self.event.repository)

    @cached_property
    def remote(self) -> Remote:
        url = f"{self.web_url}.git"
        return Remote(url, self.variable("BUNDLEGATE_TOKEN"), self.checkout.environment, self._wait)

    @cached_property
    def ledger(self) -> LedgerBranch:
        ledger = LedgerBranch(Clone.empty(self.remote, self.new_folder() / "ledger"))
        ledger.pull()
        return ledger

    @cached_property
    def default_branch(self) -> tuple[Clone, str]:
        """Clone the default branch, and give the clone and its commit."""
        clone = Clone.empty(self.remote, self.new_folder() / "default")
        return clone, clone.check_out(f"refs/heads/{self.event.repository.default_branch}")

    @property
    def web_url(self) -> str:
        return f"{self.variable('GITHUB_SERVER_URL')}/{self.event.repository.full_name}"

    def files_url(self, commit: str) -> str:
        return f"{self.web_url}/blob/{commit}"

    @property
    def job_url(self) -> str:
        return self.url_of(self.variable("GITHUB_RUN_ID"))

    def url_of(self, workflow_run: str) -> str:
        return f"{self.web_url}/actions/runs/{workflow_run}"

    def thread(self, number: int) -> Thread:
        return self._threads.setdefault(
            number, Thread(self.repository, number, self.inputs.app_login)
        )

    def new_folder(self) -> Path:
        """Make a folder for work that nobody needs after the step."""
        return Path(mkdtemp(prefix="bundlegate-", dir=self.scratch))

    def output_folder(self) -> Path:
        """Make a folder that outlives this step, for later steps to read."""
        on_runner = self.checkout.environment.get("RUNNER_TEMP") or None
        return Path(mkdtemp(prefix="bundlegate-", dir=on_runner))

    @contextmanager
    def publishing_failures(self) -> Iterator[None]:
        """Make any failure fit for a comment or a record: it names no folder of this step's."""
        try:
            yield
        except Failure as failure:
            failure.args = (self._without_own_folders(str(failure)),)
            raise
        except OSError as error:
            raise FileFailure(self._without_own_folders(str(error))) from None

    def _without_own_folders(self, text: str) -> str:
        def place(match: re.Match[str]) -> str:
            return f"{BRANCH}:" if match["clone"] == "ledger" else "" if match["slash"] else "."

        parents = {self.scratch, self.scratch.resolve()}
        spellings = (form for parent in parents for form in (str(parent), parent.as_posix()))
        parent = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        clone = r"(?:[/\\](?P<clone>ledger|default|reviewed)\b)?"
        return re.sub(rf"(?:{parent})[/\\]bundlegate-\w+{clone}(?P<slash>[/\\])?", place, text)

    def require_writer(self, login: str, action: str) -> None:
        if not self.repository.can_write(login):
            raise Refusal(
                f"{action} needs write permission on this repository, which {login} lacks."
            )

    def _wait(self, seconds: float, why: str) -> None:
        self.checkout.notify(f"{why}; trying again in {seconds:.1f} seconds")
        time.sleep(seconds)

    @cached_property
    def _threads(self) -> dict[int, Thread]:
        return {}


def required_variable(environment: Mapping[str, str], name: str) -> str:
    if not (value := environment.get(name)):
        raise UsageError(f"{name} is not set: `ci` runs in GitHub Actions. Here, use `gate`")
    return value
