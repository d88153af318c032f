"""A site with every kind of page, whose bundles and people write only Norwegian."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.models.server import Http, ModelServer
from tests.site.scripted import REPLIES
from tests.support import concept, index, write_files

MARKUP = """Se [her](borte.md), `kode`, $a^2$ og en note[^1]. Den bruker 48 000^1^ kWh.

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
    *("index", "veglys-fv-soer/index", "tunnelkrav/index", "tunnelkrav/drift/alt", "brutt/index"),
    *(f"_site/bundles/tunnelkrav/{name}" for name in ("findings", "map", "reading", "left-out")),
    *(f"_site/bundles/veglys-fv-soer/{name}" for name in ("costs", "tags", "folders/all")),
    *("_site/sets/tunnel-2027/index", "_site/missing", "_site/portfolio"),
    *("_site/verdicts", "_site/verdicts-given", "_site/runs"),
    *(f"_site/runs/{run}/index" for run in ("run-001", "stoppet", "flere", "modell")),
    *(f"_site/runs/run-001/{memo}" for memo in ("led-trinn-1", "adaptiv-dimming", "own-proposal")),
]


def build_every_kind_of_page(cli, examples, language="en"):
    def do(*arguments, code=0):
        with ThreadPoolExecutor() as apart:  # from the event loop that Playwright may hold
            result = apart.submit(cli, *arguments).result()
        assert result.code == code, result.err
        return result

    for english in ("bygg-energi-mikro", "tunnel-hauglia"):
        shutil.rmtree(examples / english)
    settings = f'[economics]\nbudget = 1e6\ngoals = "goals.json"\n[site]\nlanguage = "{language}"'
    goals = {"target_saving_nok": 500_000}
    write_files(".", {"bundlegate.toml": settings, "goals.json": goals, "replies.json": REPLIES})
    write_files(examples / "brutt", {"index.md": index("a.md"), "a.md": "---\ntype: a\n"})

    lights = "run", "--bundle-dir", examples / "veglys-fv-soer"
    scripted = *lights, "--scripted-replies", "replies.json"
    others = "--bundle-dir", examples / "tunnelkrav", "--bundle-dir", examples / "brutt"
    others += "--bundle-dir", write_files(".", {"skadet.zip": "ikke zip"}) / "skadet.zip"
    do(*lights, *others, "--run-id", "flere", "--proposals-from-mandate", code=1)
    do(*scripted)  # after the stated run, so that its proposals are the current ones
    do(*scripted, "--run-id", "stoppet", "--max-tokens", "10")
    with ModelServer() as server:
        server.replies = [Http(400, {"error": {"message": "nei"}})]
        do(*lights, "--run-id", "modell", "--base-url", server.url, "--model", "liten", code=3)

    measures = do("portfolio", "--format", "json").json["measures"]
    ids = {measure["approach_id"]: measure["verdict_id"] for measure in measures}
    for name in ("led-trinn-1", "adaptiv-dimming"):
        do("verdict", ids[name], "approve", "--by", "fagperson", "--reason", "Det holder.")
    do("actual", ids["led-trinn-1"], "--saving", "300000", "--reason", "Målt.", "--by", "fagperson")

    page = concept(MARKUP, type="krav", title="Alt", description="Litt av hvert.")
    write_files(examples / "tunnelkrav/drift", {"alt.md": page})
    do("build", code=1)
    return Path("build/site").absolute()
