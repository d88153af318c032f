"""People at work on a repository on the loopback GitHub, and the events that they cause."""

import json
import re
import shutil
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.github import schemas
from tests.github.fake_github import BOT, REPO, git, user
from tests.support import EXAMPLES, write_files

OFFICE = "bundles/bygg-energi-mikro"


class Event(NamedTuple):
    name: str
    payload: dict
    sha: str  # what the workspace holds
    ref: str = "main"
    run_id: int = 1


class Job(NamedTuple):
    code: int
    log: str
    summary: str
    outputs: dict

    @property
    def obeyed(self):
        """The lines that the runner would take as commands, by its own rules."""
        commands, resume = [], None
        for line in re.split("\r\n?|\n", self.log):
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.split('::')[2]}::"
            elif line.lstrip().startswith("::") or "##[" in line:
                commands.append(line)
        return commands


class Hosted:
    def __init__(self, github, folder):
        self.github, self.folder, self.work = github, folder, folder / "work"
        self._numbers, self._attempts = count(1), Counter()
        git(folder, "init", "--quiet", "--template=", "--initial-branch=main", self.work)
        shutil.copytree(EXAMPLES / Path(OFFICE).name, self.work / OFFICE)
        self._branch = "main"

    def read(self, path):
        return (self.work / path).read_text()

    def commit(self, branch, files=None):
        """None deletes a file or a folder, and a Path makes a symlink."""
        if branch != self._branch:
            is_new = not git(self.work, "branch", "--list", branch)
            git(
                self.work, "checkout", "--quiet", *(("-b", branch, "main") if is_new else (branch,))
            )
            self._branch = branch
        for name, content in (files or {}).items():
            if content is None:
                git(self.work, "rm", "-r", "--quiet", name)
            elif isinstance(content, Path):
                (self.work / name).symlink_to(content)
            else:
                write_files(self.work, {name: content})
        git(self.work, "add", "--all")
        git(self.work, "commit", "--quiet", "--allow-empty", "-m", f"Change {next(self._numbers)}")
        git(self.work, "push", "--quiet", self.github.origin, branch)
        return git(self.work, "rev-parse", "HEAD")

    def propose(self, files=None):
        """Pushes to pull request 1, and returns the event. By default it edits the office."""
        edit = {f"{OFFICE}/project.md": self.read(f"{OFFICE}/project.md") + "\nOne more line.\n"}
        self.head = self.commit("topic", edit if files is None else files)
        if not self.github.pulls:
            self.github.add_pull("topic")
        origin = self.github.origin
        tree = git(origin, "merge-tree", "--write-tree", "main", "topic")
        merge = git(origin, "commit-tree", tree, "-p", "main", "-p", "topic", "-m", "Merge")
        git(origin, "update-ref", "refs/pull/1/merge", merge)
        payload = {"action": "synchronize", "number": 1, "pull_request": self.github.pull(1)}
        return self._event("pull_request", "pull-request-synchronize", "writer", payload, merge)

    def comment(self, login, body, action="created"):
        issue = {"number": 1, "pull_request": {}, "user": user("writer")}
        comment = self.github.add_comment(1, login, body)
        payload = {"action": action, "issue": issue, "comment": comment}
        payload |= {"changes": {}} if action == "edited" else {}
        return self._event("issue_comment", f"issue-comment-{action}", login, payload, "main")

    def dispatch(self, login, branch, **inputs):
        payload = {"inputs": inputs, "ref": f"refs/heads/{branch}"}
        event = self._event("workflow_dispatch", "workflow-dispatch", login, payload, branch)
        return event._replace(ref=branch)

    def push(self):
        return self._event("push", "push", "owner", {"ref": "refs/heads/main"}, "main")

    def queue(self):
        """The pull request, as a merge queue asks for its checks."""
        payload = {"action": "checks_requested"}
        return self._event(
            "merge_group", "merge-group-checks-requested", "owner", payload, "refs/pull/1/merge"
        )

    def _event(self, name, schema, login, payload, ref):
        payload = schemas.event(schema, {"repository": REPO, "sender": user(login), **payload})
        sha = git(self.github.origin, "rev-parse", ref)
        return Event(name, payload, sha, run_id=next(self._numbers))

    def runner(self, event, token="workflow-token", depth=2, attempt=None):
        """A workspace as actions/checkout leaves it, and the job's environment. Unless told
        otherwise, each job for the same event is another try."""
        self._attempts[event.run_id] += 1
        temp = self.folder / f"job-{next(self._numbers)}"
        workspace = temp / "workspace"
        git(self.folder, "init", "--quiet", "--template=", workspace)
        git(workspace, "fetch", "--quiet", f"--depth={depth}", self.github.origin, event.sha)
        git(workspace, "checkout", "--quiet", event.sha)
        write_files(temp, {"event.json": event.payload, "summary": "", "output": ""})
        return workspace, {
            "BUNDLEGATE_TOKEN": token,
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_SHA": event.sha,
            "GITHUB_REF_NAME": event.ref,
            "GITHUB_RUN_ID": str(event.run_id),
            "GITHUB_RUN_ATTEMPT": str(attempt or self._attempts[event.run_id]),
            "RUNNER_TEMP": str(temp),
        }

    def said(self, key=""):
        """The bodies of our comments whose key starts so."""
        ours = (each for each in self.github.comments.get(1, []) if each["user"]["login"] == BOT)
        return [each["body"] for each in ours if each["body"].startswith(f"<!-- bundlegate:{key}")]

    def recorded(self, folder=""):
        """The ledger's records by path."""
        origin, branch = self.github.origin, "bundlegate-ledger"
        if not git(origin, "branch", "--list", branch):
            return {}
        names = git(origin, "ls-tree", "-r", "--name-only", branch, folder or ".").splitlines()
        return {name: json.loads(git(origin, "show", f"{branch}:{name}")) for name in names}


def finished(code, log, environment):
    summary, output = (
        Path(environment[name]).read_text() for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")
    )
    outputs = re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", output, re.MULTILINE | re.DOTALL)
    return Job(code, log, summary, {name: value for name, _, value in outputs})


def settings(model, more=""):
    return (
        f'{more}\n[profiles.local]\nbase_url = "{model.url}"\ncontext_window = 32000\nretries = 0\n'
    )
