"""The web server behind `serve`. It listens on loopback, and tells open pages when to reload."""

import json
import os
import sys
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bundlegate.site.addresses import MISSING

HOST = "127.0.0.1"
_STATE = "/.preview"
_SCRIPT = b"""<script>
(function poll() {
  fetch("%s").then((answer) => answer.json()).then(({ edition, problem }) => {
    if (edition !== "%s") return location.reload();
    let note = document.getElementById("site:problem");
    if (problem && !note) {
      note = document.body.appendChild(document.createElement("p"));
      Object.assign(note, { id: "site:problem", className: "preview-problem", role: "alert" });
    }
    if (note) note.textContent = problem;
  }).catch(() => {}).finally(() => setTimeout(poll, 300));
})();
</script></body>"""


class Preview(ThreadingHTTPServer):
    def __init__(self, folder: Path, port: int) -> None:
        super().__init__((HOST, port), partial(_Handler, directory=str(folder)))
        self.edition = self.problem = ""

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a page that reloads hangs up
            super().handle_error(request, client_address)

    def publish(self) -> None:
        self.edition, self.problem = os.urandom(8).hex(), ""


class _Handler(SimpleHTTPRequestHandler):
    server: Preview
    extensions_map = {".js": "text/javascript", ".txt": "text/plain; charset=utf-8"}  # noqa: RUF012

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # A page from elsewhere can point its own host name at loopback, and then read the bundles.
        if self.headers.get("Host", "").rsplit(":", 1)[0] in (HOST, "localhost"):
            return True
        self.send_error(HTTPStatus.FORBIDDEN, f"Open the preview at {HOST}")
        return False

    def do_GET(self) -> None:
        edition = self.server.edition
        if urlsplit(self.path).path == _STATE:
            state = {"edition": edition, "problem": self.server.problem}
            return self._send(json.dumps(state).encode(), "application/json")
        file = self.translate_path(self.path)
        file += "index.html" if file.endswith("/") else ""
        if not file.endswith(".html"):
            return super().do_GET()
        if os.path.isfile(file):
            page, status = Path(file).read_bytes(), HTTPStatus.OK
        else:  # its links are relative, so they need its own address as their base
            page, status = Path(self.directory, MISSING).read_bytes(), HTTPStatus.NOT_FOUND
            page = page.replace(b"<head>", f'<head><base href="/{MISSING}">'.encode(), 1)
        page = page.rpartition(b"</body>")[0] + _SCRIPT % (_STATE.encode(), edition.encode())
        return self._send(page, "text/html", status)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, where the base class would print each request."""

    def _send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
