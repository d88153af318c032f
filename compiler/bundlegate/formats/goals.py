"""`--goals`: the savings that are aimed for, and how far a run has come."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import model_validator

from bundlegate.base.phrases import format_number, join_names, pluralise
from bundlegate.base.record import Figure, PositiveAmount, Record
from bundlegate.formats.announcement import UNANCHORED
from bundlegate.formats.costs import DEFAULT_CURRENCY
from bundlegate.formats.outbox import SettledApproach, Settlement


class Goal(Record):
    target_saving_nok: PositiveAmount

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, data: Any) -> Any:
        return data if isinstance(data, dict | Goal) else {"target_saving_nok": data}


class Progress(Record):
    project_id: str | None  # None for all projects together
    target_saving_nok: Figure
    saving_nok: Figure
    expected_saving_nok: Figure | None = None  # if an expert's rate bears on any that counts
    currency: str
    counted: Mapping[str, str]  # for each project, the one approach that counts
    projects: int
    anchored: bool
    in_other_currency: tuple[str, ...] = ()  # projects that are left out for it

    def __str__(self) -> str:
        saving, target = self.saving_nok, self.target_saving_nok
        share = f"{format_number(saving)} of {format_number(target)} {self.currency}"
        words = f"{share} modelled {self._gap(saving)}"
        if self.project_id is None:
            words += f"; from {len(self.counted)} of {pluralise(self.projects, 'project')}"
        if (expected := self.expected_saving_nok) is not None:
            words += f"; at experts' rates {format_number(expected)} {self._gap(expected)}"
        if self.in_other_currency:
            words += f"; not in {self.currency}, so left out: {join_names(self.in_other_currency)}"
        return words if self.anchored else f"{words} — {UNANCHORED}"

    def _gap(self, saving: Decimal) -> str:
        target = self.target_saving_nok
        gap = "reached" if saving >= target else f"{format_number(target - saving)} short"
        return f"({int(100 * saving / target)}%), {gap}"


class Goals(Record):
    target_saving_nok: PositiveAmount | None = None
    projects: Mapping[str, Goal] = {}  # by project id

    def progress(self, settlements: Iterable[Settlement], projects: int) -> tuple[Progress, ...]:
        """Each project counts once, with its best outcome: its approaches are alternatives."""
        settled = list(settlements)
        overall = self.target_saving_nok
        return (
            *([_progress(None, overall, settled, projects)] if overall else ()),
            *(
                _progress(
                    name, goal.target_saving_nok, [s for s in settled if s.project_id == name], 1
                )
                for name, goal in self.projects.items()
            ),
        )

    @model_validator(mode="after")
    def _sets_a_target(self) -> Self:
        if self.target_saving_nok is None and not self.projects:
            raise ValueError("sets no target: give target_saving_nok, projects or both")
        return self


def _progress(
    project_id: str | None, target: Decimal, settlements: list[Settlement], projects: int
) -> Progress:
    currencies = {settlement.currency for settlement in settlements}
    currency = currencies.pop() if len(currencies) == 1 else DEFAULT_CURRENCY
    candidates = [
        (line, settlement)
        for settlement in settlements
        for line in settlement.validated
        if settlement.currency == currency and not _is_refused(line)
    ]
    best: dict[str, tuple[SettledApproach, Settlement]] = {}
    for line, settlement in sorted(candidates, key=lambda each: -_claimed(each[0])):
        best.setdefault(settlement.project_id, (line, settlement))
    lines = [line for line, _ in best.values()]
    is_rated = any(line.expected_saving for line in lines)
    return Progress(
        project_id=project_id,
        target_saving_nok=target,
        saving_nok=sum(map(_claimed, lines), Decimal(0)),
        expected_saving_nok=sum(map(_expected, lines), Decimal(0)) if is_rated else None,
        currency=currency,
        counted={name: line.approach_id for name, (line, _) in best.items()},
        projects=projects,
        anchored=all(settlement.anchored for _, settlement in best.values()),
        in_other_currency=tuple(s.project_id for s in settlements if s.currency != currency),
    )


def _claimed(line: SettledApproach) -> Decimal:
    return line.claimed_saving_nok or Decimal(0)


def _expected(line: SettledApproach) -> Decimal:
    return line.expected_saving.expected_saving_nok if line.expected_saving else _claimed(line)


def _is_refused(line: SettledApproach) -> bool:
    return line.expert_verdict is not None and line.expert_verdict.decision == "rejected"
