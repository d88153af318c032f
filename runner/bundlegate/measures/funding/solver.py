"""Finds the best set of numbered items under linear limits, with HiGHS.

HiGHS works in floating point, so every set that it returns is checked again in exact arithmetic.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from decimal import Decimal
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from highspy import Highs

Weights = Mapping[int, Decimal | int]  # by item; one that is absent weighs nothing

# Goals are whole hundredths, so this margin admits an equal total and no lower one.
_MARGIN = Decimal("0.005")
_ITEMS_ORDERED_AT_ONCE = 20  # their weights are powers of two, which must stay exact as floats


class Limit(NamedTuple):
    weights: Weights
    most: Decimal | int

    def allows(self, chosen: Set[int]) -> bool:
        return total(self.weights, chosen) <= self.most


def total(weights: Weights, chosen: Set[int]) -> Decimal | int:
    return sum(weight for item, weight in weights.items() if item in chosen)


class Solver:
    """Solves problems within one shared time limit. The empty set must satisfy every limit."""

    def __init__(self, seconds: float) -> None:
        self._seconds_left = seconds
        self.is_proven = True  # until a search ends early

    def best(
        self, items: Sequence[int], limits: Sequence[Limit], goals: Sequence[Weights]
    ) -> set[int]:
        """The set with the highest total of the first goal.

        Each further goal breaks the ties that are left. Last, the set with the earliest item wins,
        so the answer does not depend on the path that HiGHS takes.
        """
        # If all that is worth having can be had, HiGHS need not even be loaded.
        nothing: list[Decimal | int] = [0] * len(goals)
        wanted = {item for item in items if [goal.get(item, 0) for goal in goals] >= nothing}
        if all(limit.allows(wanted) for limit in limits):
            return wanted
        chosen = self.maximise(items, limits, goals[0])
        if not self.is_proven:
            return chosen
        # Ties are settled among the few items that can differ between equally good sets.
        open_items = self._open_items(items, limits, goals[0], chosen)
        settled = chosen.difference(open_items)
        chosen -= settled
        limits = list(_narrowed(limits, open_items, settled))
        first = {item: goals[0].get(item, 0) for item in open_items}
        runner_up = self._search(open_items, [*limits, _other_than(chosen, open_items)], first)
        if runner_up is None or total(first, runner_up) < total(first, chosen):
            return settled | chosen
        chosen = max(chosen, runner_up, key=lambda it: total(first, it))
        limits.append(_at_least(first, chosen))
        for goal in (*goals[1:], *_earliest_first(open_items)):
            goal = {item: goal[item] for item in open_items if goal.get(item)}
            if any((weight > 0) != (item in chosen) for item, weight in goal.items()):
                found = self._search(open_items, limits, goal)
                if found is not None and total(goal, found) > total(goal, chosen):
                    chosen = found
            limits.append(_at_least(goal, chosen))
        return settled | chosen

    def maximise(
        self, items: Sequence[int], limits: Sequence[Limit], goal: Weights, gap: float = 0
    ) -> set[int]:
        """A set with the highest total, or one that falls short by at most the share `gap`."""
        found = self._search(items, limits, goal, gap)
        if found is None and items:
            self.is_proven = False
        return found if found and total(goal, found) >= 0 else set()

    def _search(
        self, items: Sequence[int], limits: Sequence[Limit], goal: Weights, gap: float = 0
    ) -> set[int] | None:
        """None if no set satisfies the limits, or none was found in time."""
        if not items:
            return None
        from highspy import HighsModelStatus

        while True:
            highs = self._run(items, limits, goal, gap, whole=True)
            if highs.getModelStatus() not in (
                HighsModelStatus.kOptimal,
                HighsModelStatus.kInfeasible,
            ):
                self.is_proven = False
            solution = highs.getSolution()
            if not solution.value_valid:
                return None
            chosen = {item for item, x in zip(items, solution.col_value, strict=True) if x > 0.5}
            broken = [limit for limit in limits if not limit.allows(chosen)]
            if not broken:
                return chosen
            if self._seconds_left <= 0:
                self.is_proven = False
                return None
            limits = [*limits, *(_other_than(chosen, list(limit.weights)) for limit in broken)]

    def _open_items(
        self, items: Sequence[int], limits: Sequence[Limit], goal: Weights, chosen: Set[int]
    ) -> list[int]:
        """Leave out the items that are the same in every best set.

        With fractions allowed, the total is somewhat higher. An item whose reduced cost is larger
        than that difference cannot be changed without falling below the best total.
        """
        if not items:
            return []
        from highspy import HighsModelStatus

        highs = self._run(items, limits, goal, 0, whole=False)
        if highs.getModelStatus() != HighsModelStatus.kOptimal:
            return list(items)
        bound = highs.getObjectiveValue()
        room = bound - float(total(goal, chosen)) + 1e-9 * abs(bound) + 1
        costs = highs.getSolution().col_dual
        return [item for item, cost in zip(items, costs, strict=True) if abs(cost) <= room]

    def _run(
        self, items: Sequence[int], limits: Sequence[Limit], goal: Weights, gap: float, whole: bool
    ) -> "Highs":
        import highspy

        column = {item: index for index, item in enumerate(items)}
        model = highspy.HighsLp()
        model.sense_ = highspy.ObjSense.kMaximize
        model.num_col_, model.num_row_ = len(items), len(limits)
        model.col_cost_ = [float(goal.get(item, 0)) for item in items]
        model.col_lower_, model.col_upper_ = [0.0] * len(items), [1.0] * len(items)
        model.row_lower_ = [-highspy.kHighsInf] * len(limits)
        scaled = [(limit, _scale(limit)) for limit in limits]
        model.row_upper_ = [float(limit.most) * scale for limit, scale in scaled]
        if whole:
            model.integrality_ = [highspy.HighsVarType.kInteger] * len(items)
        matrix = model.a_matrix_
        matrix.format_ = highspy.MatrixFormat.kRowwise
        matrix.start_ = [0, *accumulate(len(limit.weights) for limit in limits)]
        matrix.index_ = [column[item] for limit in limits for item in limit.weights]
        matrix.value_ = [
            float(it) * scale for limit, scale in scaled for it in limit.weights.values()
        ]

        highs = highspy.Highs()  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)  # the site forks, and a child would wait for the others
        # The defaults stop short of the optimum, and let a budget be overspent by a krone.
        highs.setOptionValue("mip_rel_gap", float(gap))
        highs.setOptionValue("mip_feasibility_tolerance", 1e-9)
        highs.setOptionValue("time_limit", max(self._seconds_left, 0.0))
        # These searches for good sets took most of the time, and found nothing sooner.
        for heuristic in ("rins", "rens", "feasibility_jump"):
            highs.setOptionValue(f"mip_heuristic_run_{heuristic}", False)
        if gap:
            highs.setOptionValue("presolve", "off")  # it takes longer than a rough search
        highs.passModel(model)
        highs.run()
        self._seconds_left -= highs.getRunTime()
        return highs


def _scale(limit: Limit) -> float:
    """A power of two that brings a limit's weights down to about a thousand at most.

    Rounding in amounts of billions is larger than the tolerance, and HiGHS then misses optima.
    """
    largest = max((abs(int(weight)) for weight in limit.weights.values()), default=0)
    return 0.5 ** max(largest.bit_length() - 10, 0)


def _at_least(goal: Weights, chosen: Set[int]) -> Limit:
    """Keeps a goal's total from falling below that of the chosen set."""
    return Limit({item: -weight for item, weight in goal.items()}, _MARGIN - total(goal, chosen))


def _other_than(chosen: Set[int], items: Sequence[int]) -> Limit:
    """Makes a set differ from the chosen one in at least one of the items."""
    weights = {item: 1 if item in chosen else -1 for item in items}
    return Limit(weights, total(weights, chosen) - 1)


def _narrowed(limits: Sequence[Limit], items: Sequence[int], taken: Set[int]) -> Iterator[Limit]:
    """The limits on these items alone, once the others are taken or left out."""
    kept = set(items)
    for limit in limits:
        if weights := {item: weight for item, weight in limit.weights.items() if item in kept}:
            yield Limit(weights, limit.most - total(limit.weights, taken))


def _earliest_first(items: Sequence[int]) -> Iterator[Weights]:
    for start in range(0, len(items), _ITEMS_ORDERED_AT_ONCE):
        batch = items[start : start + _ITEMS_ORDERED_AT_ONCE]
        yield {item: 2**power for power, item in enumerate(reversed(batch))}
