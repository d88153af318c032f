"""The site for every reader: by keyboard, on a phone, in Firefox, and as axe judges it."""

import os
import shutil

import pytest
from playwright.sync_api import expect
from selenium.common import JavascriptException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.site.every_page import PAGES, build_every_kind_of_page

SERIOUS = """async () => (await axe.run({ preload: false, resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 100)} ${nodes[0].failureSummary}`)"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_serious_on_any_kind_of_page(cli, page, examples, scheme, width):
    if not (axe := os.environ.get("BUNDLEGATE_TEST_AXE")):
        pytest.skip("axe-core is not installed")
    site = build_every_kind_of_page(cli, examples)
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": 800})
    page.add_init_script(path=axe)
    found = {}
    for name in PAGES:
        page.goto((site / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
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
