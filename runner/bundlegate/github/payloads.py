"""The parts of GitHub's events and replies that bundlegate reads."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

Sha = Annotated[str, StringConstraints(pattern="^[0-9a-f]{40}$")]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class User(Payload):
    login: str
    type: str


class Comment(Payload):
    id: int
    user: User | None
    body: str = ""
    html_url: str
    created_at: datetime
    updated_at: datetime


class Repo(Payload):
    full_name: str
    default_branch: str


class Branch(Payload):
    ref: str
    sha: Sha
    repo: Repo | None  # None once a fork is deleted


class PullRequest(Payload):
    number: int
    state: str
    html_url: str
    head: Branch
    base: Branch


class Issue(Payload):
    number: int
    pull_request: dict[str, Any] | None = None


class Event(Payload):
    """The file at `GITHUB_EVENT_PATH`. Which parts it has depends on the event's name."""

    repository: Repo
    sender: User
    action: str = ""
    pull_request: PullRequest | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    inputs: dict[str, Any] | None = None
