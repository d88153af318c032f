"""NS 3420 and Prosesskode put the code on a post's first row, and its figures on the last."""

import re

from bundlegate.authoring.prices.entry import Cells, PricedRow

_NS_CODE_ALONE = re.compile(r"(?:[A-Z]+\d\S*)?")


def waiting_post(post: Cells | None, entry: PricedRow) -> Cells | None:
    """The coded row that still lacks its figures once this entry is read."""
    if entry.is_sum:
        return post
    if entry.code:
        if entry.quantity is not None or entry.unit_cost or entry.total:
            return None
        is_page_title = post and not any(map(str.isdigit, entry.code))
        return post if is_page_title else entry.cells
    if post and _NS_CODE_ALONE.fullmatch(post.description):  # the post's title follows
        return post._replace(description=f"{post.description} {entry.cells.description}".strip())
    return post


def with_code_from_above(post: Cells | None, entry: PricedRow) -> Cells | None:
    """For a row of figures with no code: from the post that it closes, or from a merged cell."""
    cells = entry.cells
    if entry.code:
        return None
    if post and _closes_a_post(entry):
        unit = (
            cells.unit or post.unit or ("" if cells.quantity else "RS")
        )  # its description said `Rund sum`
        return cells._replace(code=post.code, description=post.description, unit=unit)
    code = entry.merged_above("code")
    return cells._replace(code=code) if code and entry.amount is not None else None


def _closes_a_post(entry: PricedRow) -> bool:
    if entry.quantity is None or entry.is_tax or entry.cells.unit == "%":
        return False
    if entry.is_sum:  # `Lengde totalt` may label a quantity
        return bool(entry.cells.unit and entry.unit_cost and entry.quantity != 1)
    return bool(entry.cells.unit or entry.unit_cost or entry.quantity == 1)
