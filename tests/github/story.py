"""One pull request from broken link to promoted verdict, under act, with the real action.yml.

act looks up its own outbound address as it starts, so test_action.py runs this in a network
namespace that has only loopback.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from bundlegate.github.repository_setup import WORKFLOW, ActionOrigin, workflow
from tests.github.fake_github import NAME, FakeGitHub, git
from tests.github.figure_links import lead_to_their_lines
from tests.github.hosted import OFFICE, Hosted, settings
from tests.models.server import ModelServer
from tests.support import REPOSITORY, write_files

SOURCE = ActionOrigin("county/bundlegate", "1" * 40)
QUOTA_IS_FULL = "quota-is-full"
PACKAGED = ("action.yml", "pyproject.toml", "constraints.txt", "README.md")


def stand_in(script):
    """For the nested actions, which download from and upload to GitHub."""
    step = {"run": script, "shell": "bash", "env": {"FILES": "${{ inputs.path }}"}}
    action = {"inputs": {"path": {"default": ""}}, "runs": {"using": "composite", "steps": [step]}}
    return {"action.yml": action}


def local_actions(scratch, origin):
    action = write_files(scratch / "action", {n: (REPOSITORY / n).read_bytes() for n in PACKAGED})
    for package in (".action", "compiler", "runner", "site"):
        shutil.copytree(REPOSITORY / package, action / package, ignore=lambda *_: ["__pycache__"])
    fetch = f"git init -q; git fetch -q --depth=2 {origin} $GITHUB_SHA; git checkout -q FETCH_HEAD"
    scripts = {
        "actions/checkout": fetch,  # act's own leaves out .git
        "actions/upload-artifact": f"ls $FILES; test ! -e {scratch / QUOTA_IS_FULL}",
        "astral-sh/setup-uv": "uv --version",
    }
    used = workflow(None) + (action / "action.yml").read_text()
    yield f"--local-repository={SOURCE.repository}@{SOURCE.commit}={action}"
    for name, pin in set(re.findall(r"uses: (\S+)@(\w+)", used)):
        folder = write_files(scratch / name, stand_in(scripts[name]))
        yield f"--local-repository={name}@{pin}={folder}"


def main(scratch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with FakeGitHub(scratch / "github") as github, ModelServer() as model:
        repo, actions = Hosted(github, scratch), list(local_actions(scratch, github.origin))

        def act(event, passes=True):
            workspace, job = repo.runner(event)
            git(workspace, "remote", "add", "origin", f"https://github.com/{NAME}.git")
            command = [
                *("act", event.name, "--eventpath", job["GITHUB_EVENT_PATH"], *actions),
                *(
                    "--platform=ubuntu-latest=-self-hosted",
                    "--no-cache-server",
                    "--no-skip-checkout",
                ),
                *("--artifact-server-addr=127.0.0.1", "--secret=GITHUB_TOKEN=workflow-token"),
                *(f"--env={name}={job[name]}" for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL")),
            ]
            environment = {
                **{name: os.environ[name] for name in os.environ if name.startswith("UV_")},
                "PATH": os.environ["PATH"],
                "HOME": str(scratch),
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": f"unix://{scratch}/none.sock",
            }
            done = subprocess.run(
                command, cwd=workspace, env=environment, capture_output=True, text=True
            )
            print(done.stdout, done.stderr)
            assert (done.returncode == 0) == passes
            return done.stdout

        repo.commit("main", {WORKFLOW: workflow(SOURCE), "bundlegate.toml": settings(model)})
        tell(repo, model, act)


def tell(repo, model, act):
    index = repo.read(f"{OFFICE}/index.md")
    log = act(repo.propose({f"{OFFICE}/index.md": index + "\n[The offer](gone.md)\n"}), False)
    assert re.search(f"::error file={OFFICE}/index.md,.*title=broken-link::", log)
    assert "index.html" in log  # the site is uploaded, though the check fails
    [comment] = repo.said()
    assert "do not merge yet" in comment

    (repo.folder / QUOTA_IS_FULL).touch()
    log = act(repo.propose({f"{OFFICE}/index.md": index + "\nThe offer is withdrawn.\n"}))
    assert "::warning title=bundlegate::The upload failed" in log
    (repo.folder / QUOTA_IS_FULL).unlink()
    [comment] = repo.said()
    assert "may merge" in comment
    lead_to_their_lines(comment, repo, 5)  # though this job has no download

    assert "index.html" in act(repo.comment("writer", "/bundlegate run"))
    [comment] = repo.said("pr1")
    assert "**VALIDATED**" in comment
    lead_to_their_lines(comment, repo, 4)
    verdict_id = re.search(r"/verdict (\w+)", comment)[1]

    reason = "Brukstiden er kortere i ferien"
    assert "index.html" in act(
        repo.comment("writer", f"/verdict {verdict_id} adjust 0,81 {reason}")
    )
    assert reason in json.dumps(repo.recorded("inbox"))

    assert not any(reason in request.text for request in model.requests)
    act(repo.comment("writer", f"/bundlegate run {repo.head}"))
    assert any(reason in request.text for request in model.requests)

    act(repo.comment("writer", f"/bundlegate promote {verdict_id}"))
    assert reason in git(repo.github.origin, "diff", "main", repo.github.pulls[2]["head"])
    assert "Approve workflows to run" in repo.said("reply")[-1]

    repo.propose({f"{OFFICE}/index.md": index + "\n[The offer](gone.md)\n"})
    assert "title=broken-link::" in act(repo.queue(), False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
