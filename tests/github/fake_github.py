"""A repository on a loopback GitHub: the REST calls that we use, and real git over HTTP."""

import json
import os
import re
import subprocess
import threading
import time
import traceback
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.github import schemas

NAME = "county/bundles"
REPO = {"full_name": NAME, "default_branch": "main"}
BOT = "github-actions[bot]"
DENIED = 403, {"message": "Resource not accessible by integration"}
MISSING = 404, {"message": "Not Found"}


class Token(NamedTuple):
    login: str = BOT
    writes: tuple = ("contents", "pull-requests")


TOKENS = {
    "workflow-token": Token(),
    "comment-token": Token(writes=("pull-requests",)),
    "read-only-token": Token(writes=()),
    "app-token": Token("county-app[bot]"),
    "personal-token": Token("service-account"),
}


class Fault(NamedTuple):
    """Answers the next request that matches, once."""

    request: str
    status: int
    message: str = ""
    headers: tuple = ()
    after_effect: bool = False


def user(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def git(folder, *arguments):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    command = ["git", "-C", folder, *arguments]
    return subprocess.check_output(command, env=environment, text=True).strip()


class FakeGitHub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.api_url = f"{self.url}/api/v3"
        self.folder, self.origin = folder, folder / f"{NAME}.git"
        self.origin.mkdir(parents=True)
        git(self.origin, "init", "--quiet", "--bare", "--initial-branch=main", "--template=")
        git(self.origin, "config", "uploadpack.allowAnySHA1InWant", "true")
        self.permissions = {"owner": "admin", "writer": "write", "reader": "read"}
        self.comments, self.pulls, self.calls, self.faults, self.errors = {}, {}, [], [], []
        self.lock = threading.RLock()
        self._ids = count(1000)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        assert not self.errors, self.errors[0]

    def now(self):
        """Each look at this clock finds it a second later."""
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_800_000_000 + next(self._ids)))

    def add_comment(self, number, login, body):
        at, comment_id = self.now(), next(self._ids)
        self.comments.setdefault(number, []).append(
            {
                "id": comment_id,
                "user": user(login),
                "body": body,
                "html_url": f"{self.url}/{NAME}/pull/{number}#issuecomment-{comment_id}",
                "author_association": "MEMBER",  # as GitHub calls a mere reader too
                "created_at": at,
                "updated_at": at,
            }
        )
        return dict(self.comments[number][-1])

    def add_pull(self, head, base="main", **fields):
        number = len(self.pulls) + 1
        self.pulls[number] = {"head": head, "base": base, "state": "open", **fields}
        return number

    def pull(self, number):
        pull = self.pulls[number]
        ends = {
            end: {"ref": pull[end], "sha": git(self.origin, "rev-parse", pull[end]), "repo": REPO}
            for end in ("head", "base")
        }
        return pull | ends | {"number": number, "html_url": f"{self.url}/{NAME}/pull/{number}"}

    def _user(self, token, **_):
        return DENIED if token.login.endswith("[bot]") else (200, user(token.login))

    def _permission(self, username, **_):
        return 200, {"permission": self.permissions.get(unquote(username), "none")}

    def _comments(self, issue_number, **_):
        return 200, self.comments.get(int(issue_number), [])

    def _comment(self, token, body, issue_number=None, comment_id=None, **_):
        if len(body["body"].encode()) > 65_536:
            errors = [{"message": "Body is too long (maximum is 65536 characters)"}]
            return 422, {"message": "Validation Failed", "errors": errors}
        if issue_number:
            return 201, self.add_comment(int(issue_number), token.login, body["body"])
        for comment in (each for thread in self.comments.values() for each in thread):
            if comment["id"] == int(comment_id):
                comment.update(body=body["body"], updated_at=self.now())
                return 200, comment
        return MISSING

    def _pull(self, pull_number, **_):
        return (200, self.pull(int(pull_number))) if int(pull_number) in self.pulls else MISSING

    def _files(self, pull_number, **_):
        span = "{base}...{head}".format(**self.pulls[int(pull_number)])
        names = git(self.origin, "diff", "--name-only", "--no-renames", "-z", span).split("\0")
        return 200, [{"filename": name} for name in names if name][:3000]

    def _pulls(self, query, **_):
        wanted = query["head"].partition(":")[2], query["state"]
        return 200, [
            self.pull(n) for n, p in self.pulls.items() if (p["head"], p["state"]) == wanted
        ]

    def _open_pull(self, body, **_):
        if any(p["head"] == body["head"] and p["state"] == "open" for p in self.pulls.values()):
            errors = [{"message": "A pull request already exists"}]
            return 422, {"message": "Validation Failed", "errors": errors}
        return 201, self.pull(self.add_pull(**body))

    ROUTES = (
        ("GET", "/user", _user),
        ("GET", "/repo/collaborators/{username}/permission", _permission),
        ("GET", "/repo/issues/{issue_number}/comments", _comments),
        ("POST", "/repo/issues/{issue_number}/comments", _comment),
        ("PATCH", "/repo/issues/comments/{comment_id}", _comment),
        ("GET", "/repo/pulls/{pull_number}", _pull),
        ("GET", "/repo/pulls/{pull_number}/files", _files),
        ("GET", "/repo/pulls", _pulls),
        ("POST", "/repo/pulls", _open_pull),
    )

    def rest(self, method, path, query, body, token):
        if not token:
            return 401, {"message": "Bad credentials"}, {}
        if method != "GET" and "pull-requests" not in token.writes:
            return *DENIED, {}
        for verb, template, answer in self.ROUTES:
            pattern = re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template)
            match = re.fullmatch(pattern.replace("/repo", f"/repos/{NAME}"), path)
            if verb == method and match:
                status, reply = answer(
                    self, token=token, query=query, body=body, **match.groupdict()
                )
                headers = {}
                if isinstance(reply, list):
                    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
                    if len(reply) > size * page:
                        headers["Link"] = f'<{self.api_url}{path}?page={page + 1}>; rel="next"'
                    reply = reply[size * (page - 1) : size * page]
                if status < 300:
                    reply = schemas.exchange(method, template, query, body, status, reply)
                return status, reply, headers
        return *MISSING, {}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        address = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {address.path.removeprefix('/api/v3')}"
        with self.server.lock:
            fault = next((f for f in self.server.faults if re.search(f.request, call)), None)
            if fault:
                self.server.faults.remove(fault)
            if is_rest := address.path.startswith("/api/v3/"):
                self.server.calls.append(call)
        try:
            if not fault or fault.after_effect:
                answer = (self._rest if is_rest else self._git)(address, content)
        except Exception:
            self.server.errors.append(traceback.format_exc())
            answer = 400, {}, b"{}"
        if fault:
            reply = json.dumps({"message": fault.message}) if fault.message else "<html>Unicorn!"
            answer = fault.status, dict(fault.headers), reply.encode()
        if status := answer[0]:  # 0 hangs up
            self.send_response(status)
            for name, value in (answer[1] | {"Content-Length": len(answer[2])}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(answer[2])

    do_POST = do_PATCH = do_GET  # noqa: N815

    def _rest(self, address, content):
        token = TOKENS.get(self.headers.get("Authorization", "").removeprefix("Bearer "))
        path, query = address.path.removeprefix("/api/v3"), dict(parse_qsl(address.query))
        with self.server.lock:
            body = json.loads(content) if content else None
            status, reply, headers = self.server.rest(self.command, path, query, body, token)
            return status, headers, json.dumps(reply).encode()

    def _git(self, address, content):
        sign_ins = self.headers.get_all("Authorization", [])
        secret = b64decode(sign_ins[0].split()[1]).decode() if len(sign_ins) == 1 else ""
        if not (token := TOKENS.get(secret.partition(":")[2])):
            return 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b""
        if "git-receive-pack" in self.path and "contents" not in token.writes:
            return 403, {"Content-Type": "text/plain"}, b"Write access to repository not granted."
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": token.login,
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        command = ["git", "http-backend"]
        output = subprocess.run(command, env=environment, input=content, capture_output=True).stdout
        head, _, reply = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, reply
