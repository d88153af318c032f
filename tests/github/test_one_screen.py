"""The gate's comment fits a screen, whatever the pull request holds."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from bundlegate.github.repository_setup import WORKFLOW, workflow
from tests.github.hosted import OFFICE, settings
from tests.github.rendering import pixels
from tests.site.conftest import browser  # noqa: F401
from tests.support import EXAMPLES, concept, index, project

LONG = "Utskifting av ARMATURER og omlegging av styringen i søndre løp, " * 3


def usual(repo, model):
    routes = settings(model, '[experts]\n"ENERGI-" = "energy-adviser"')
    for name in ("veglys-fv-soer", "tunnel-hauglia", "tunnelkrav"):
        shutil.copytree(EXAMPLES / name, repo.work / "bundles" / name)
    repo.commit("main", {"bundlegate.toml": routes, WORKFLOW: workflow(None)})
    offer = f"{OFFICE}/driftsavtale.md"
    mandate = repo.read(f"{OFFICE}/mandate.json").replace("240000", "60000")
    return {f"{OFFICE}/mandate.json": mandate, offer: repo.read(offer) + "\nA new offer came.\n"}


def new_examples(repo, model):
    repo.commit("topic")
    for name in ("veglys-fv-soer", "tunnel-hauglia", "tunnelkrav", "contexts"):
        shutil.copytree(EXAMPLES / name, repo.work / "bundles" / name)
    return {}


def flip_beside_an_error(repo, model):
    usual(repo, model)
    numbers = (f"{OFFICE}/{name}.json" for name in ("cost-baseline", "validator-input"))
    broken = "bundles/tunnel-hauglia/index.md"  # which also has an old warning
    return {path: repo.read(path).replace("300000", "900000") for path in numbers} | {
        broken: repo.read(broken) + "[x](gone.md)\n"
    }


def mandate(approaches):
    stated = {"label": LONG, "affected_codes": ["EL"]}
    listed = [stated | {"id": f"a{n}", "claimed_saving_nok": n + 1} for n in range(approaches)]
    return {"mandate.json": {"objective": "Save", "approaches": listed}}


def many_approaches(repo, model):
    return {f"bundles/b/{name}": text for name, text in (project() | mandate(120)).items()}


def many_bundles(repo, model):
    files = project() | mandate(3)
    return {f"bundles/b{n}/{name}": text for n in range(40) for name, text in files.items()}


def everything(repo, model):
    def baseline(price):
        lines = {f"K{n}": {"quantity": 1, "unit_cost": price} for n in range(300)}
        whole = json.loads(repo.read(f"{OFFICE}/cost-baseline.json"))
        return {f"{OFFICE}/cost-baseline.json": whole | {"items": whole["items"] | lines}}

    gone = {"bundles/gone/index.md": index("a.md"), "bundles/gone/a.md": concept()}
    repo.commit("main", baseline(1) | gone)
    verdict = concept(type="verdict", decision="approved", description="Fine")
    broken = {"bundles/b0/index.md": index("project.md", *(f"{n}.md" for n in range(90)))}
    return (
        many_bundles(repo, model)
        | baseline(2)
        | broken
        | {
            "bundlegate.toml": settings(model, '[lint.rules]\nunreachable = "warning"'),
            f"{OFFICE}/verdict-1.md": verdict,
            f"{OFFICE}/unlinked.md": concept(),
            "bundles/gone": None,
        }
    )


@pytest.fixture
def comment_on(repo, ci, model):
    def run(change):
        with ThreadPoolExecutor() as apart:  # from the event loop that Playwright holds
            apart.submit(ci, repo.propose(change(repo, model))).result()
        return repo.said("gate")[0]

    return run


def unfolded(comment):
    """What a reader sees without a click."""
    closed = r"<details>(<summary>.*?</summary>)(?:(?!<details>).)*?</details>"
    while (shorter := re.sub(closed, r"\1", comment, flags=re.DOTALL)) != comment:
        comment = shorter
    return comment


@pytest.mark.parametrize(
    ("change", "seen"),
    [
        (usual, ["flips from REJECTED", "**VALIDATED** led-retrofit", "/verdict"]),
        (
            flip_beside_an_error,
            ["1 flipped outcome", "flips from REJECTED", "New error", "/verdict"],
        ),
        (new_examples, ["was added", "max\\_saving\\_share", "1 new warning", "/verdict"]),
        (many_approaches, ["of 121 approaches", "120 of 120 proposals wait", "the cap of 100 000"]),
        (many_bundles, ["40 mandates: 120 of 160 approaches validated", "40 changes"]),
        (everything, ["340 new or raised ceilings", "1 changed verdict", "90 new errors"]),
    ],
    ids=["usual", "flip", "new examples", "many approaches", "many bundles", "everything"],
)
def test_the_comment_fits_a_screen_and_counts_what_it_folds(browser, comment_on, change, seen):  # noqa: F811
    comment = comment_on(change)
    assert 500 < pixels(browser, comment) <= 700
    assert [words for words in (*seen, "/bundlegate run") if words not in unfolded(comment)] == []
