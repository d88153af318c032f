"""Records what measures really saved: as a stated amount, or from a meter's readings."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from bundlegate.app.portfolio import Survey, survey_of_ledger
from bundlegate.app.verdicts import named_proposal
from bundlegate.app.workspace import Workspace
from bundlegate.base.amounts import TypedAmount, parse_amount
from bundlegate.base.errors import Refusal, UsageError
from bundlegate.base.json_errors import explain
from bundlegate.base.phrases import format_money, join_names
from bundlegate.formats.claim import Recurs
from bundlegate.formats.result import MeasuredResult, MeasuredShare, MeterReport
from bundlegate.formats.verdict import ProposalSummary
from bundlegate.measures.economics import two_decimals
from bundlegate.measures.history import Project
from bundlegate.measures.inbox import Inbox
from bundlegate.measures.meters.saving import share_by_expected
from bundlegate.measures.project_history import ProjectHistory
from bundlegate.measures.standing import ProjectLookup


class MeterFiles(NamedTuple):
    readings: Path
    installed: str  # a day, or the first and last joined by `..`
    temperatures: Path | None = None
    decimal_mark: str | None = None


class RecordedResult(NamedTuple):
    result: MeasuredResult
    path: Path
    replaced: tuple[MeasuredResult, ...]
    recurs: Recurs


class _CarriedOut(NamedTuple):
    proposal: ProposalSummary
    expected: Decimal  # before any result of its own
    earlier: MeasuredResult | None
    is_yearly: bool
    line_costs: Mapping[str, Decimal]  # by code; empty if nothing says what its lines cost


def saving_or_meter(
    saving: TypedAmount | None,
    readings: Path | None,
    temperatures: Path | None,
    installed: str | None,
    decimal_mark: str | None,
) -> TypedAmount | MeterFiles:
    if readings and saving is None:
        if not installed:
            raise UsageError("--readings needs --installed, the day or days of the work")
        return MeterFiles(readings, installed, temperatures, decimal_mark)
    if readings or saving is None:
        raise UsageError("give either --saving or --readings")
    if installed or temperatures or decimal_mark:
        raise UsageError("--installed, --temperatures and --decimal-mark go with --readings")
    return saving


def record_result(
    workspace: Workspace,
    typed_ids: Sequence[str],
    outcome: TypedAmount | MeterFiles,
    by: str,
    reason: str,
) -> RecordedResult:
    """Work the result out whole before anything is written, so that a refusal records nothing."""
    if not typed_ids:
        raise UsageError("name at least one measure, by the id that `portfolio` prints")
    if not by.strip():
        raise UsageError("say who measured it, with --by")
    found = survey_of_ledger(workspace)
    measures = [_carried_out(workspace, typed_id, found) for typed_id in typed_ids]
    _check_together(measures)
    proposals = [each.proposal for each in measures]
    expected = {each.proposal.verdict_id: each.expected for each in measures}
    meter: MeterReport | None = None
    if isinstance(outcome, MeterFiles):
        from bundlegate.app.metered_result import metered_shares

        if not measures[0].is_yearly:
            raise Refusal("readings give a yearly saving, but this one comes once; use --saving")
        shares, meter = metered_shares(outcome, proposals, expected)
    else:
        if not reason.strip():
            raise UsageError("--saving needs a --reason that says how it was measured")
        shares = share_by_expected(_stated(outcome, proposals[0].currency), expected)
    _check_within_costs(workspace, measures, shares)
    replaced = {each.earlier.name: each.earlier for each in measures if each.earlier}
    saving = sum(shares.values(), Decimal(0))
    claimed = sum(proposal.claimed_saving_nok for proposal in proposals)
    try:
        result = MeasuredResult(
            measures=tuple(
                MeasuredShare(proposal=on, saving=shares[on.verdict_id], expected=amount)
                for on, amount, *_ in measures
            ),
            saving=saving,
            rate=round(saving / claimed, 4) if claimed > 0 else None,
            teaches_a_rate=not meter or meter.teaches_a_rate,
            by=by.strip(),
            reason=reason.strip(),
            given_at=workspace.as_of(),
            replaces=tuple(replaced),
            meter=meter,
        )
    except ValidationError as error:
        raise Refusal("; ".join(why for _, why in explain(error, MeasuredResult))) from None
    workspace.ledger.keep_out_of_bundles()
    inbox = Inbox(workspace.ledger.inbox)
    inbox.add(result)
    recurs: Recurs = "yearly" if measures[0].is_yearly else "once"
    return RecordedResult(result, inbox.path(result), tuple(replaced.values()), recurs)


def _carried_out(workspace: Workspace, typed_id: str, found: Survey) -> _CarriedOut:
    named = named_proposal(workspace, typed_id, found)
    project = ProjectLookup(found.projects, found.history).find(named)
    own = ProjectHistory(named.project_id, found.history, project)
    proposal = _as_approved(named, own)
    if proposal is not named:
        workspace.notify(
            f"{named.verdict_id} has newer cost lines than were approved, so the result is recorded"
            f" for the approved proposal, {proposal.verdict_id}"
        )
    earlier, share = own.results.get(proposal.measure_id, (None, None))
    # A correction is held against what was expected at first, not against its own earlier rate.
    is_correction = share and share.proposal.verdict_id == proposal.verdict_id
    expected = share.expected if share and is_correction else own.expected_of(proposal).amount
    standing = found.standings.of(proposal)
    is_yearly = not standing or standing.economics.recurs == "yearly"
    return _CarriedOut(proposal, expected, earlier, is_yearly, _line_costs(proposal, project))


def _line_costs(proposal: ProposalSummary, project: Project | None) -> dict[str, Decimal]:
    """Give each line's cost when it was proposed, or today's if the record is too old to say."""
    if proposal.lines:
        return {line.code: line.quantity * line.unit_cost for line in proposal.lines}
    today = project.baseline.items if project and project.baseline else {}
    is_known = all(code in today for code in proposal.affected_codes)
    return {code: today[code].total for code in proposal.affected_codes if is_known}


def _as_approved(named: ProposalSummary, own: ProjectHistory) -> ProposalSummary:
    """Go back to the approved proposal, if the named one has no approval and has other lines."""
    answers = own.answers_to(named)
    if answers.approvals_of(named):
        return named
    approved = (each.verdict.proposal for each in answers.latest_approvals if each.verdict)
    return next((each for each in approved if each.lines and each.lines != named.lines), named)


def _check_together(measures: Sequence[_CarriedOut]) -> None:
    proposals = [each.proposal for each in measures]
    if len({proposal.measure_key for proposal in proposals}) < len(proposals):
        raise Refusal("two of the ids name the same measure; give each measure once")
    if len(currencies := sorted({proposal.currency for proposal in proposals})) > 1:
        raise Refusal(f"measures in {join_names(currencies)} cannot share one result")
    if len({each.is_yearly for each in measures}) > 1:
        raise Refusal("a one-off saving and a yearly one cannot share one result")


def _check_within_costs(
    workspace: Workspace, measures: Sequence[_CarriedOut], shares: Mapping[str, Decimal]
) -> None:
    """Refuse a saving above what the lines cost, for one measure or for all of them together."""
    known = [each for each in measures if each.line_costs]
    for each in measures:
        if not each.line_costs:
            workspace.notify(
                f"The cost of the lines of {each.proposal.verdict_id} is unknown, so the result"
                " was not held against it"
            )
    for group in (*([each] for each in known), known):
        costs = {
            (each.proposal.project_id, code): cost
            for each in group
            for code, cost in each.line_costs.items()
        }
        saving = sum((shares[each.proposal.verdict_id] for each in group), Decimal(0))
        if saving > (cost := two_decimals(sum(costs.values(), Decimal(0)))):
            names = [each.proposal.approach_id for each in group]
            currency = group[0].proposal.currency
            raise Refusal(
                f"{join_names(names)} cannot have saved {format_money(saving, currency)}: the whole"
                f" cost of {join_names(code for _, code in costs)} was"
                f" {format_money(cost, currency)}. Check the amount, or the meter"
            )


def _stated(typed: TypedAmount, currency: str) -> Decimal:
    amount, named = parse_amount(typed)
    if named and named != currency.upper():
        raise Refusal(f"the saving is in {named}, but the measure is in {currency}")
    return two_decimals(amount)
