import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site.crawl import content
from tests.site.scripted import REPLIES
from tests.support import concept, index, write_files

expect.set_options(timeout=20_000)


@pytest.fixture
def build(cli):
    """Writes the files as the bundle `b`, builds it, and returns the site's folder."""

    def run(files, name="b"):
        shutil.rmtree(name, ignore_errors=True)
        result = cli("build", write_files(name, files))
        assert "Site:" in result.out, result.err
        return Path("build/site")

    return run


@pytest.fixture
def shown(build):
    """The page of a concept with this body."""

    def run(body, files=None, **fields):
        files = {"index.md": index("a.md"), "a.md": concept(body, **fields), **(files or {})}
        return content(build(files) / "b/a.html")

    return run


@pytest.fixture
def record_run(cli, examples):
    """Records the next run of the street-light example."""

    def run(replies=REPLIES, *options):
        write_files(".", {"replies.json": replies})
        bundle = examples / "veglys-fv-soer"
        arguments = "run", "--bundle-dir", bundle, "--scripted-replies", "replies.json", *options
        with ThreadPoolExecutor() as apart:  # from the event loop that Playwright may hold
            result = apart.submit(cli, *arguments).result()
        assert result.code == 0, result.err

    return run


@pytest.fixture
def example_site(cli, record_run):
    record_run()
    assert cli("build").code == 0
    return Path("build/site").absolute()


@pytest.fixture(scope="module")  # no longer, since Playwright holds the thread's event loop
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error, a dialog or a request to another host."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(20_000)
    tab, trouble = context.new_page(), []

    def refuse(route):
        trouble.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    yield tab
    context.close()
    assert trouble == []
