"""The site's verdict pages, and the form in a real browser."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bundlegate.base.errors import Refusal
from bundlegate.formats.verdict import parse_rate
from bundlegate.github.commands import Judge, commands_in
from tests.site.conftest import browser, page  # noqa: F401
from tests.verdicts.conftest import approach, stored, write_project

SITE = Path("build/site/_site")
SENTENCE = "Brukstiden på Blåbærvegen er «avtalt», ikke målt."


def memo(name):
    return SITE / "runs" / "run-001" / f"{name}.html"


def test_the_lists_are_by_expert_and_the_memo_says_whose_rate_it_is(cli, examples, settle, give):
    Path("bundlegate.toml").write_text('experts = {ENERGI-VEGLYS = "electrician"}')
    give(settle("veglys-fv-soer")["adaptiv-dimming"], "reject", "<script>No</script>")
    settle("bygg-energi-mikro")
    cli("build")
    waiting, given = ((SITE / f"verdicts{end}.html").read_text("utf-8") for end in ("", "-given"))
    mine, unassigned = waiting.partition(">electrician</h2>")[2].split("Not assigned to anyone")
    assert ("led-trinn-1.html" in mine, "driftsavtale.html" in unassigned) == (True, True)
    measures = cli("pending", "--format", "json").json["proposals"]
    assert (f"{measures - 1} of {measures}" in waiting, "adaptiv-dimming" in waiting) == (
        True,
        False,
    )
    assert "&lt;script&gt;No" in given.partition(">expert</h2>")[2]
    assert "1 waiting for a verdict" in Path("build/site/index.html").read_text("utf-8")
    led, dimming = (memo(name).read_text("utf-8") for name in ("led-trinn-1", "adaptiv-dimming"))
    expected = led.partition("Expected saving")[2].partition("</p>")[0]
    assert ("360,855" in expected, "vurdering-led-trinn-1.html" in expected) == (True, True)
    assert ("Expected saving" in dimming, "An expert has rejected" in dimming) == (False, True)


def test_a_verdict_is_listed_though_no_recorded_run_holds_its_proposal(cli, give, led):
    give(led, "approve", "Measured twice.")
    shutil.rmtree("ledger/outbox")
    assert cli("build").code == 0
    assert "Measured twice." in (SITE / "verdicts-given.html").read_text("utf-8")


def test_a_gate_shows_the_recorded_runs_beside_its_own(cli, led):
    def shown():
        return sorted(file.parent.name for file in (SITE / "runs").glob("*/index.html"))

    assert cli("gate").code == 0
    assert shown() == ["gate-a", "run-001"]
    assert cli("gate", "--outbox-dir", "build/outbox").code == 0
    assert shown() == ["gate-a"]


@pytest.fixture
def form(cli, settle, page):  # noqa: F811
    """A memo's form, in Norwegian, opened as a file."""
    label = """"></form><script>alert(1)</script> 'Lys'"""
    write_project("a", approach("led", "EL", claim=44_550, measure_type="led", label=label))
    Path("bundlegate.toml").write_text('site.language = "nb"')
    settle("a")
    assert cli("build").code == 0
    page.goto(memo("led").absolute().as_uri())
    return page.locator("form.verdict")


def adjust(form, rate):
    form.get_by_label("Juster").check()
    form.get_by_label("Hvor stor andel").fill(rate)


def test_a_saved_file_is_accepted_by_the_next_run(cli, form, settle, prompts):
    adjust(form, "0,81")
    form.get_by_label("Hvorfor?").fill(SENTENCE)
    form.get_by_role("button", name="Lagre som fil").click()
    assert "Skriv navnet ditt" in form.locator("p[role=status]").inner_text()
    form.get_by_label("Navnet ditt").fill("Fagperson Ærø")
    with form.page.expect_download() as download:
        form.get_by_role("button", name="Lagre som fil").click()
    Path("ledger/inbox").mkdir()
    saved = shutil.copy(
        download.value.path(), Path("ledger/inbox", download.value.suggested_filename)
    )

    assert stored(saved)["by"] == "Fagperson Ærø"
    assert settle("a")["led"]["expected_saving"]["expected_saving_nok"] == 36_085.5
    with ThreadPoolExecutor() as beside:  # Playwright holds this thread's event loop
        assert f"{SENTENCE} [realiseringsgrad=0.81;" in beside.submit(prompts, "a").result()[0]
    assert cli("pending").out == ""


def test_the_comment_is_a_command_and_the_form_reads_rates_as_the_command_does(cli, form):
    verdict_id = cli("pending").out.split()[1]
    form.get_by_label("Hvorfor?").fill(f"{SENTENCE}\n\n/bundlegate run")
    for typed in ("0,81", " 81 %", ".5", "33,3%", "2", "81", "0", "1,2%", "201%", "", "1,2,3"):
        adjust(form, typed)
        form.get_by_role("button", name="Kopier som kommentar").click()
        comment = form.locator("[name=comment]")
        try:
            rate = str(parse_rate(typed))
        except Refusal:
            assert comment.is_hidden()
        else:
            said = Judge(verdict_id, "adjust", rate, f"{SENTENCE} /bundlegate run")
            assert commands_in(comment.input_value()) == [said]


def test_only_the_current_memo_lists_the_answers_that_no_longer_decide(cli, settle, give):
    write_project("a", approach("led", "EL"))
    give(settle("a")["led"], "reject", "At first.")
    give(settle("a")["led"], "approve", "In the end.")
    cli("build")
    older, current = (
        (SITE / "runs" / run / "led.html").read_text("utf-8") for run in ("run-001", "run-002")
    )
    assert "In the end." in older
    assert ("At first." in older, "At first." in current) == (False, True)
    assert 'run-002/led.html">Answers that no longer decide: 1' in older
