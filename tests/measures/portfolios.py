"""Seeded portfolios, and a brute-force selection that shares no rule with the real one."""

from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from random import Random

from bundlegate.measures.economics import CashFlow, appraise
from bundlegate.measures.funding.records import FundingOption, FundingTerms
from bundlegate.validator.approach_links import Links


def small_case(seed):
    """Up to nine measures. Half of the cases have round amounts, so that sets tie."""
    random = Random(seed)
    step = random.choice([1, 1_000_000])
    costs = {code: Decimal(random.choice([600_000, 1_200_000, 5_000_000])) for code in "ABCDEF"}
    names = [f"m{number}" for number in range(random.randint(2, 9))]

    def some(chance):
        return [random.choice(names)] if random.random() < chance else []

    options = [
        FundingOption(
            random.choice("pppq"),
            name,
            random.choice(["approved"] * 9 + ["measured", "waiting", "rejected"]),
            "NOK",
            CashFlow(
                saving=Decimal(random.randrange(0, 800_001, max(step // 5, 1))),
                investment=Decimal(random.randrange(0, 4_000_001, step)),
                lifetime_years=random.choice([15] * 8 + [8, None]),
                recurs=random.choice(["yearly"] * 7 + ["once"]),
            ),
            {code: costs[code] for code in random.sample("ABCDEF", random.choice([1, 1, 2]))},
            Links(some(0.25), some(0.15), some(0.5) + some(0.5)),
        )
        for name in names
    ]
    budget = random.choice([None, *(Decimal(random.randrange(0, 9_000_001, step)),) * 3])
    return options, FundingTerms(
        budget, include_unreviewed=random.random() < 0.5, include_unpriced=random.random() < 0.5
    )


def one_krone_short(seed):
    """The best set of all costs 9,000,001, and the budget is 9,000,000."""
    options, terms = small_case(seed)
    best = brute_force(options, terms._replace(budget=Decimal(10**9)))
    cuts = sorted(Random(seed).sample(range(1, 9_000_001), max(len(best) - 1, 0)))
    prices = {key: b - a for key, a, b in zip(best, [0, *cuts], [*cuts, 9_000_001], strict=False)}
    for index, option in enumerate(options):
        if option.key in prices:
            # A long life keeps most of the set worth funding at its new price.
            flow = option.flow._replace(investment=Decimal(prices[option.key]), lifetime_years=40)
            options[index] = option._replace(flow=flow)
    return options, terms._replace(budget=Decimal(9_000_000))


def in_billions(seed):
    """Amounts so large that a float's rounding is above the solver's tolerance."""
    factor = Decimal("1000.01")
    options, terms = small_case(seed)
    for index, option in enumerate(options):
        saving, investment = option.flow.saving * factor, option.flow.investment * factor
        options[index] = option._replace(
            flow=option.flow._replace(saving=saving, investment=investment),
            line_costs={code: cost * factor for code, cost in option.line_costs.items()},
        )
    return options, terms._replace(budget=terms.budget and terms.budget * factor)


def large_case(measures, projects, seed=0):
    """Approved measures with all three kinds of rule, and a budget for a fifth of them."""
    random = Random(seed)
    each = measures // projects
    options = []
    for project in range(projects):
        costs = {f"L{n}": Decimal(random.randrange(10**6, 10**7)) for n in range(each * 2 // 3)}
        for number in range(each):
            code = random.choice(list(costs))
            saving = random.randrange(20_000, int(costs[code]) * 3 // 10)
            flow = CashFlow(
                Decimal(saving),
                Decimal(int(saving * random.uniform(2, 14))),
                random.choice([10, 15, 20, 25]),
            )
            links = Links(
                *(
                    [f"m{random.randrange(number)}"] if number and random.random() < 0.1 else []
                    for _ in range(3)
                )
            )
            lines = {code: costs[code]}
            options.append(
                FundingOption(f"p{project}", f"m{number}", "approved", "NOK", flow, lines, links)
            )
    return options, FundingTerms(sum(option.flow.investment for option in options) // 5)


def brute_force(options, terms):
    worth = {option.key: appraise(option.flow, terms.rates) for option in options}
    states = ["approved", "waiting"] if terms.include_unreviewed else ["approved"]

    def may_be_chosen(option):
        if terms.budget is not None:
            return worth[option.key] is not None
        return worth[option.key].npv >= 0 if worth[option.key] else terms.include_unpriced

    pool = sorted(it for it in options if it.state in states and may_be_chosen(it))
    ranked = []
    for size in range(len(pool) + 1):
        for chosen in combinations(pool, size):
            priced = [worth[it.key] for it in chosen if worth[it.key]]
            spent = sum(it.net_investment for it in priced)
            rank = [sum(it.npv for it in priced), -spent, [it in chosen for it in pool]]
            if terms.budget is None:
                rank[:0] = (
                    sum(it.flow.saving for it in chosen if it.flow.recurs == recurs)
                    for recurs in ("yearly", "once")
                )
            if terms.budget is None or spent <= terms.budget:
                ranked.append((rank, chosen))
    ranked.sort(reverse=True)
    best = next(chosen for _, chosen in ranked if is_compatible(chosen, options))
    return tuple(option.key for option in best)


def is_compatible(chosen, options):
    by_key = {option.key: option for option in options}

    def builds_on(a, b, seen=()):
        keys = [(a.project_id, name) for name in a.links.requires]
        further = [by_key[key] for key in keys if key in by_key and key not in seen]
        return b.key in keys or any(builds_on(it, b, (*seen, it.key)) for it in further)

    def share(option, code):
        costs = option.line_costs
        return Fraction(option.flow.saving * costs.get(code, 0)) / Fraction(sum(costs.values()))

    present = [*chosen, *(option for option in options if option.state == "measured")]
    for a in chosen:
        project = [it for it in present if it.project_id == a.project_id]
        if not set(a.links.requires) <= {it.approach_id for it in project}:
            return False
        for b in (it for it in project if it is not a):
            if b.approach_id in a.links.excludes or a.approach_id in b.links.excludes:
                return False
            combined = (
                b.approach_id in a.links.combines_with or a.approach_id in b.links.combines_with
            )
            if a.line_costs.keys() & b.line_costs and not (
                combined or builds_on(a, b) or builds_on(b, a)
            ):
                return False
        for code, cost in a.line_costs.items():
            if a.flow.saving and sum(share(it, code) for it in project) > cost:
                return False
    return True
