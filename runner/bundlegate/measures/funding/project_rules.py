"""Which of one project's measures can be carried out together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from decimal import ROUND_DOWN, Decimal
from itertools import combinations

from bundlegate.measures.economics import ZERO
from bundlegate.measures.funding.records import FundingOption, WhyNot
from bundlegate.measures.funding.solver import Limit
from bundlegate.validator.approach_links import prerequisites


class ProjectRules:
    """The rules as limits for the solver, and as reasons for people. Measures go by approach id."""

    def __init__(self, options: Mapping[str, FundingOption]) -> None:
        self.options = options
        self.done = {name for name, option in options.items() if option.state == "measured"}
        # What a done measure once required no longer has to be funded.
        links = {name: option.links for name, option in options.items()}
        undone = {name: own for name, own in links.items() if name not in self.done}
        self.needs = {name: prerequisites(name, undone) - self.done - {name} for name in options}
        self._excluded: dict[str, set[str]] = defaultdict(set)
        self._combined: dict[str, set[str]] = defaultdict(set)
        self._savings: dict[str, dict[str, Decimal]] = defaultdict(dict)  # by line, then measure
        for name, option in options.items():
            _link(self._excluded, name, set(option.links.excludes))
            _link(self._combined, name, prerequisites(name, links) | {*option.links.combines_with})
            for code, saving in _savings_by_line(option).items():
                self._savings[code][name] = saving

    def limits(self, items: Mapping[str, int]) -> Iterator[Limit]:
        """The limits on the measures that may be chosen, given with their numbers."""
        for name, item in items.items():
            required = set(self.options[name].links.requires) - self.done - {name}
            if required - items.keys() or self.conflict(name, self.done):
                yield Limit({item: 1}, 0)
            for other in sorted(required & items.keys()):
                yield Limit({item: 1, items[other]: -1}, 0)
            for other in sorted(self._excluded[name] & items.keys()):
                if name < other:
                    yield Limit({item: 1, items[other]: 1}, 1)
        for code, savings in self._savings.items():
            if names := [name for name in savings if name in items]:
                for group in self._alternatives(names):
                    yield Limit({items[name]: 1 for name in group}, 1)
                saved = sum(saving for name, saving in savings.items() if name in self.done)
                left = max(self._cost(code) - saved, ZERO)
                if sum(savings[name] for name in names) > left:
                    yield Limit({items[name]: savings[name] for name in names}, left)

    def conflict(self, name: str, taken: Set[str]) -> WhyNot | None:
        """Why a measure cannot stand beside those that are taken, if it cannot."""
        if excluding := self._excluded[name] & taken:
            return WhyNot("excluded", tuple(sorted(excluding)))
        rivals = {
            code: (self._savings[code].keys() & taken) - self._combined[name] - {name}
            for code in self.options[name].line_costs
        }
        if codes := sorted(code for code in rivals if rivals[code]):
            return WhyNot("alternative", tuple(sorted(set().union(*rivals.values()))), tuple(codes))
        return None

    def line_exceeded(self, added: Set[str], taken: Set[str]) -> WhyNot | None:
        """The first line on which the added measures would bring the saving above the cost."""
        for code in sorted({code for name in added for code in self.options[name].line_costs}):
            savings, cost = self._savings[code], self._cost(code)
            new = sum((savings[name] for name in savings.keys() & added), ZERO)
            saved = new + sum(savings[name] for name in savings.keys() & taken)
            if new and saved > cost:
                return WhyNot("above_line_cost", names=(code,), amount=saved, limit=cost)
        return None

    def _cost(self, code: str) -> Decimal:
        """A line's cost. Where the measures were worked out on different costs, the lowest."""
        return min(self.options[name].line_costs[code] for name in self._savings[code])

    def _alternatives(self, names: list[str]) -> Iterator[list[str]]:
        """Groups on one line of which at most one can be chosen. Large groups solve fastest."""
        on_line = set(names)
        alone = [name for name in names if not self._combined[name] & on_line]
        linked = [name for name in names if self._combined[name] & on_line]
        pairs = [(a, b) for a, b in combinations(linked, 2) if b not in self._combined[a]]
        paired = {name for pair in pairs for name in pair}
        singles = [(name,) for name in linked if name not in paired]
        for rest in [*pairs, *singles] or [()]:
            if len(group := [*alone, *rest]) > 1:
                yield group


def _link(both_ways: dict[str, set[str]], name: str, others: Set[str]) -> None:
    for other in others - {name}:
        both_ways[name].add(other)
        both_ways[other].add(name)


def _savings_by_line(option: FundingOption) -> dict[str, Decimal]:
    """The first year's saving, spread as its calculation says, or else by the lines' cost."""
    saving, weights = max(option.flow.saving, ZERO), option.line_savings or option.line_costs
    whole = sum(weights.values(), ZERO)
    if whole <= 0:
        return dict.fromkeys(option.line_costs, saving)
    shares = {code: max(weights.get(code, ZERO), ZERO) for code in option.line_costs}
    return {
        code: (saving * share / whole).quantize(Decimal("0.0001"), ROUND_DOWN)
        for code, share in shares.items()
    }
