"""The site for every reader: by keyboard, on a phone, in Firefox, and as axe judges it."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from selenium.common import JavascriptException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import concept, write_files

EVERY_KIND = """Se [her](borte.md), `kode`, $a^2$ og en note[^1].

> [!warning] Nattarbeid
> Ikke tillatt.

- [x] gjort

| Del | Beskrivelse |
|--|--|
| Mast | En lang setning som gjør tabellen bredere enn skjermen på en telefon. |

```python
def svar(): return "en lang linje som må rulles for å leses, selv på en bred skjerm" * 42  # slik
```

[^1]: Noten.
"""
PAGES = [
    *("index", "veglys-fv-soer/index", "tunnelkrav/index", "tunnelkrav/drift/alt"),
    *(f"_site/bundles/tunnelkrav/{name}" for name in ("findings", "map", "reading", "left-out")),
    *(f"_site/bundles/veglys-fv-soer/{name}" for name in ("costs", "tags", "folders/all")),
    *("_site/sets/tunnel-2027/index", "_site/missing", "_site/verdicts", "_site/runs"),
    *("_site/runs/run-001/index", "_site/runs/run-001/led-trinn-1", "_site/portfolio"),
]
SERIOUS = """async () => (await axe.run({ preload: false, resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 100)} ${nodes[0].failureSummary}`)"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_serious_on_any_kind_of_page(cli, page, record_run, scheme, width):
    if not (axe := os.environ.get("BUNDLEGATE_TEST_AXE")):
        pytest.skip("axe-core is not installed")
    record_run()
    write_files("bundles/tunnelkrav/drift", {"alt.md": concept(EVERY_KIND)})
    cli("build")
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": 800})
    page.add_init_script(path=axe)
    found = {}
    for name in PAGES:
        page.goto(Path(f"build/site/{name}.html").absolute().as_uri())
        found |= dict.fromkeys(page.evaluate(SERIOUS), name)
    page.keyboard.type("/lys")
    expect(page.locator(".md-search-result__link").first).to_be_visible()
    found |= dict.fromkeys(page.evaluate(SERIOUS), "search")
    assert not found, "\n".join(f"{name}: {violation}" for violation, name in found.items())


@pytest.fixture(scope="module")
def firefox():
    """Through Selenium, since Playwright drives only its own build of Firefox."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = os.environ.get("BUNDLEGATE_TEST_GECKODRIVER")
    if not (program and driver):
        pytest.skip("firefox or geckodriver is not installed")
    options = FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    with Firefox(options, FirefoxService(driver)) as browser:
        yield browser


@pytest.mark.parametrize("width", [1280, 360])
def test_the_main_paths_in_firefox_by_keyboard_alone(firefox, example_site, width):
    def press(*keys):
        ActionChains(firefox).send_keys(*keys).perform()

    def wait_until(condition):
        script = f"const $ = (selector) => document.querySelector(selector); return {condition}"
        waiting = WebDriverWait(firefox, 20, 0.05, [JavascriptException])
        waiting.until(lambda _: firefox.execute_script(script), condition)

    def choose(text):
        for _ in range(60):
            press(Keys.TAB)
            label = "const e = document.activeElement; return e.ariaLabel ?? e.innerText"
            if firefox.execute_script(label).startswith(text):
                return press(Keys.ENTER)
        return pytest.fail(f"Tab never reaches '{text}'")

    def arrive(title):
        wait_until(f"document.title.startsWith('{title}') && document.readyState == 'complete'")
        wait_until(f"innerWidth == {width} && document.documentElement.scrollWidth <= {width}")

    size = {"width": width, "height": 800}
    firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport=size)
    firefox.get((example_site / "index.html").as_uri())
    choose("Veglys på fylkesveg")
    arrive("Veglys på fylkesveg")
    if width == 360:
        choose("Menu")
    choose("Cost lines")
    arrive("Cost lines")
    press("/luminansmålerne")
    wait_until("$('.md-search-result__link mark')")
    choose("Kalibrering")
    arrive("Kalibrering")
    wait_until("$('.quoted mark').getBoundingClientRect().bottom < innerHeight")
    firefox.back()
    wait_until("$('.md-search__input').value == 'luminansmålerne' && $('.md-search a:focus')")
