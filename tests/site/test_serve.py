"""`serve`, as a process of its own."""

import re
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.support import concept, index, write_files


class Served(NamedTuple):
    process: subprocess.Popen
    port: int

    def get(self, path, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=20)
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def after(self, name, text):
        """Saves a file as an editor does, and waits for the line about the build."""
        Path("draft").write_text(text, "utf-8")
        Path("draft").replace(name)
        return self.process.stderr.readline()


@pytest.fixture
def served(cli):
    files = {f"{n}.md": concept(f"Text {n}", title=f"Title {n}") for n in range(30)}
    write_files("b", files | {"index.md": index(*files)})
    command = [sys.executable, "-m", "bundlegate.cli", "serve", "b", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1]
            process.stderr.readline()
            yield Served(process, int(port))
        finally:
            process.terminate()
        assert process.wait(20) == 0


def test_it_rebuilds_only_what_changed(served):
    line = served.after("b/3.md", concept("Edited [x](4.md)", title="Title 3"))
    built, total = map(int, re.match(r"Built (\d+) of (\d+)", line).groups())
    assert built < 10 < total - built
    assert "Edited" in served.get("/b/3.html")[1]
    assert served.get("/b/4.html")[1].count("Title 3") == 2  # in the menu, and now as a backlink
    served.after("b/3.md", concept(title="Title 3 renamed"))
    assert "Title 3 renamed" in served.get("/b/5.html")[1]
    Path("b/3.md").unlink()
    served.process.stderr.readline()
    assert served.get("/b/3.html")[0] == 404


def test_an_open_page_reloads_and_shows_why_a_build_failed(served, page):
    page.goto(f"http://127.0.0.1:{served.port}/b/3.html")
    served.after("b/3.md", concept("Edited"))
    expect(page.locator(".prose")).to_have_text("Edited")
    served.after("bundlegate.toml", "[site]\nlangauge = 'nb'\n")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'language'?")
    served.after("bundlegate.toml", "[site]\nlanguage = 'nb'\n")
    expect(page.locator(".pills").first).to_contain_text("En kjøring leser dette")


def test_a_page_that_is_gone_says_why_and_comes_back(served, browser):
    named = "---\nbundle_id: veg\n---\n"
    served.after("b/index.md", named)
    with browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{served.port}/veg/3.html")
        served.after("b/index.md", "---\nbundle_id: [veg\n---\n")
        expect(page.locator(".findings")).to_contain_text("The frontmatter is malformed")
        served.after("b/index.md", named)
        expect(page.locator(".prose")).to_have_text("Text 3")
        Path("b/3.md").rename("b/tre.md")
        expect(page.locator(".lead")).to_contain_text("renamed or removed")
        page.locator(".trail a").click()
        expect(page.locator("h1")).to_have_text("All bundles")


def test_it_serves_only_the_site_and_only_under_its_own_name(served):
    assert served.get("/")[0] == 200
    assert served.get("/", Host="elsewhere.example")[0] == 403
    assert served.get(f"/../..{Path('b/3.md').absolute()}")[0] == 404


def test_a_port_in_use_is_refused_by_name(cli, examples):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.code == 1
    assert "Choose another with --port" in result.err
