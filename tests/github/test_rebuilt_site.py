"""The site follows the ledger."""

import re
from pathlib import Path

from bundlegate.base.errors import FileFailure

REASON = "Brukstiden er kortere i ferien"


def text_of(job):
    site = Path(job.outputs["site"])
    assert job.outputs["site"] in job.outputs["download"]
    assert (site / ".nojekyll").is_file()
    return "".join(page.read_text("utf-8") for page in site.rglob("*.html"))


def test_a_run_a_verdict_and_the_pages_job_each_build_it(repo, ci):
    ci(repo.propose())
    assert "A language model" in text_of(ci(repo.comment("writer", "/bundlegate run"), site=True))
    verdict_id = re.search(r"/verdict (\w+)", repo.said("pr1")[0])[1]
    answer = repo.comment("writer", f"/verdict {verdict_id} adjust 0,81 {REASON}")
    assert REASON in text_of(ci(answer, site=True))
    published = text_of(ci(answer, "--stage=site", "--paths=bundles", site=True))
    assert REASON in published
    assert "One more line" not in published  # the pull request is not merged


def test_a_refused_verdict_builds_nothing(repo, ci):
    ci(repo.propose())
    assert "site" not in ci(repo.comment("writer", "/verdict 0123456789ab approve")).outputs


def test_a_site_that_fails_does_not_fail_a_recorded_run(repo, ci, monkeypatch):
    def fail(*_):
        raise FileFailure("the disk is full")

    ci(repo.propose())
    monkeypatch.setattr("bundlegate.site.build.build_site", fail)
    job = ci(repo.comment("writer", "/bundlegate run"), site=True)
    assert (job.code, job.outputs["status"]) == (0, "done")
    assert job.obeyed == ["::warning title=bundlegate::The site was not built: the disk is full"]
