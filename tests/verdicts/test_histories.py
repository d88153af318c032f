"""Random histories of answers, held against the rules as people would tell them."""

import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from bundlegate.formats.standing import Proposed
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.measures.history import History
from bundlegate.measures.likeness import BestMatches, Traits
from bundlegate.measures.new_verdict import naming_replaced, verdict_on
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.measures.standing import work_out_standings

START = datetime(2027, 1, 1, tzinfo=UTC)
MEASURES, SUMS = st.sampled_from(["led", "fans"]), st.integers(1, 3)
RUN = st.tuples(st.just("run"), MEASURES, SUMS)
ANSWER = st.tuples(
    st.sampled_from(["approve", "0.5", "0.8", "reject", "reject", "overrule"]),
    MEASURES,
    SUMS,
    st.sampled_from(["kari", "@Kari", "ola", "per"]),
    st.sampled_from([0, 0, 60, -60]),  # minutes by which the device's clock is wrong
)


def proposal(name, amount, step):
    return ProposalSummary(
        verdict_id=f"{len(name) * 10 + amount:016x}",
        run_id=f"run-{step:03}",
        started_at=f"{START + timedelta(minutes=step):%FT%TZ}",
        project_id="A",
        bundle_id="a",
        approach_id=name,
        outcome_type="validated",
        evidence="traced",
        anchored=True,
        measure=name,
        measure_type="led",
        affected_codes=("EL",),
        claimed_saving_nok=amount * 1000,
        currency="NOK",
        sum_id=str(amount),
    )


def standings(proposals, verdicts):
    return work_out_standings(History(proposals, verdicts), (), missing_is_gone=False).measures


@settings(max_examples=250)
@given(st.lists(RUN | ANSWER, max_size=14), st.randoms(use_true_random=False))
def test_order_changes_nothing_and_a_rejection_is_lifted_only_by_the_rules(events, random):
    current = {"led": 1, "fans": 1}
    proposals = [Proposed(proposal(name, 1, 0)) for name in current]
    verdicts, rejecting, rates = [], {name: set() for name in current}, {}
    for step, (kind, name, amount, *more) in enumerate(events, 1):
        on = proposal(name, amount, step)
        if kind == "run":
            proposals.append(Proposed(on))
            current[name] = amount
            continue
        by, error = more
        who = by.lower().lstrip("@")
        overrule = kind == "overrule" and bool(rejecting[name] - {who})
        rate = kind if kind[0] == "0" else ""
        choice = "reject" if kind == "reject" else "adjust" if rate else "approve"
        moment = START + timedelta(minutes=step + error)
        verdict = verdict_on(
            on, choice, rate=rate, reason="x", by=by, given_at=moment, overrule=overrule
        )
        earlier = ProjectHistory("A", History(proposals, verdicts), None).answers_to(on)
        verdicts.append(naming_replaced(verdict, earlier, {}, {}))
        if kind == "reject":
            rejecting[name].add(who)
            rates = {key: given for key, given in rates.items() if key[:2] != (name, who)}
        else:
            rejecting[name] = set() if overrule else rejecting[name] - {who}
            rates[name, who, amount] = float(rate or 1)

    found = standings(proposals, verdicts)
    for measure in found:
        name = measure.summary.approach_id
        holding = [
            r for (on, _, amount), r in rates.items() if (on, amount) == (name, current[name])
        ]
        assert {each.by.lower().lstrip("@") for each in measure.rejections} == rejecting[name]
        states = ("disputed", "rejected") if rejecting[name] else ("approved", "waiting")
        assert measure.state == states[not holding]
        if measure.state == "approved":
            assert measure.expected.amount == round(current[name] * 1000 * min(holding))
    with_copies = [*verdicts, *verdicts[::2]]
    random.shuffle(proposals)
    random.shuffle(with_copies)
    assert standings(proposals, with_copies) == found


def test_the_best_match_is_the_one_that_comparing_with_all_would_find():
    chance = random.Random(17)

    def traits():
        codes = chance.sample("ABCDEF", chance.randrange(3))
        amount = chance.choice([None, Decimal(5), Decimal(50), Decimal(500)])
        return Traits.of(codes, chance.choice([None, "led", "pump"]), amount)

    for _ in range(300):
        known, wanted = [traits() for _ in range(chance.randrange(12))], traits()
        kind = wanted.measure_type
        alike = [n for n, each in enumerate(known) if kind and each.measure_type == kind]
        best = max(alike, key=lambda n: wanted.likeness(known[n]), default=None)
        assert BestMatches((each, n) for n, each in enumerate(known)).most_like(wanted) == best
