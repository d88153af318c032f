"""The Portfolio page: what to fund, for a finance committee."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from bundlegate.site.menus import site_menu, trail
from bundlegate.site.page import Page, View
from bundlegate.site.site_model import PORTFOLIO, Site

if TYPE_CHECKING:
    from bundlegate.formats.funding import FundingPlan, FundingRow


def pages(site: Site) -> Iterator[Page]:
    if site.funding:
        yield Page(PORTFOLIO, partial(_view, site, site.funding))


def _view(site: Site, plan: "FundingPlan") -> View:
    from bundlegate.site.budget_chart import budget_chart

    measures = [row.standing for row in plan.rows]
    selected, left_out = (sorted(rows, key=_merit) for rows in (plan.selected, plan.left_out))
    compared = [m for m in measures if m.state == "measured"] + [r.standing for r in selected]
    values = {
        "plan": plan,
        "selected": selected,
        "left_out": left_out,
        "chart": budget_chart(plan, site.t),
        "compared": compared,
        "projects": len({each.summary.project_id for each in measures}),
    }
    menu = site_menu(site, PORTFOLIO)
    return View(site.t("Portfolio"), "portfolio.html", values, menu, trail(site, None))


def _merit(row: "FundingRow") -> tuple[bool, float]:
    """The highest present value comes first, and what has none comes last."""
    return row.appraisal is None, -float(row.appraisal.npv) if row.appraisal else 0
