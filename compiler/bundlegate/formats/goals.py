"""`--goals`: the savings that are aimed for, and how far the measures have come."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import model_validator

from bundlegate.base.record import Figure, PositiveAmount, Record
from bundlegate.formats.claim import Recurs
from bundlegate.formats.standing import Basis


class Goal(Record):
    target_saving_nok: PositiveAmount

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, data: Any) -> Any:
        return data if isinstance(data, dict | Goal) else {"target_saving_nok": data}


class Progress(Record):
    project_id: str | None  # None for all projects together
    target_saving_nok: Figure
    saving_nok: Figure  # as claimed
    expected_saving_nok: Figure | None = None  # None if all that counts is unreviewed
    by_basis: Mapping[Basis, Figure] = {}
    currency: str
    counted: Mapping[str, str]  # for each project, the approach that saves the most
    projects: int
    anchored: bool
    in_other_currency: tuple[str, ...] = ()  # projects that are left out for it
    recurs: Recurs | None = None  # format 1 does not say
    one_off_saving: Figure = Decimal(0)  # beside a yearly saving, and not in it
    proven: bool = True  # false if the search for the best set ran out of time

    @property
    def expected(self) -> Decimal:
        return self.saving_nok if self.expected_saving_nok is None else self.expected_saving_nok


class Goals(Record):
    target_saving_nok: PositiveAmount | None = None
    projects: Mapping[str, Goal] = {}  # by project id

    @model_validator(mode="after")
    def _sets_a_target(self) -> Self:
        if self.target_saving_nok is None and not self.projects:
            raise ValueError("sets no target: give target_saving_nok, projects or both")
        return self
