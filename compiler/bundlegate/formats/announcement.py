"""What a run will read, contact and spend, stated before it starts."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, PositiveInt

from bundlegate.base.phrases import format_money, format_number, format_whole, pluralise
from bundlegate.base.record import Figure, Record
from bundlegate.formats.artefact import Artefact
from bundlegate.formats.costs import Period
from bundlegate.formats.dimension import Dimension
from bundlegate.formats.mandate import Mandate

UNANCHORED = "UNANCHORED"


def contacts_row(contacts: tuple[str, ...]) -> tuple[str, str]:
    """Make the row that lists what is contacted, or says that nothing is."""
    return "Contacts", "; ".join(contacts) or "no external services"


class BundleRead(Record):
    """One version of a bundle, and how much of it a model may see."""

    bundle_id: str
    artefact_digest: str
    concepts_read: int
    concepts: int  # verdicts apart, which are never context

    def __str__(self) -> str:
        concepts = f"{self.concepts_read} of {pluralise(self.concepts, 'concept')}"
        return f"{self.bundle_id}@{self.artefact_digest[:12]}, {concepts}"


def _bundle_read(artefact: Artefact, dimension: Dimension | None) -> BundleRead:
    entries = artefact.manifest.files.values()
    return BundleRead(
        bundle_id=artefact.manifest.bundle_id,
        artefact_digest=artefact.manifest.digest,
        concepts_read=len(artefact.own_readable(dimension)),
        concepts=sum(bool(entry.type) and not entry.is_verdict for entry in entries),
    )


class Reading(BundleRead):
    """All that a run reads: its bundle, that bundle's references, and earlier verdicts."""

    tokens: int  # with the reference bundles
    prior_verdicts: int  # that bear on some approach
    other_verdicts: int = 0
    references: Mapping[str, BundleRead] = {}  # by name

    @classmethod
    def of(cls, artefact: Artefact, dimension: Dimension | None) -> Self:
        manifest, references = artefact.manifest, artefact.references.items()
        return cls(
            **dict(_bundle_read(artefact, dimension)),
            tokens=artefact.context_tokens(dimension),
            prior_verdicts=sum(manifest.files[path].is_verdict for path in manifest.reading_order),
            references={name: _bundle_read(each, dimension) for name, each in references},
        )

    @property
    def reference_digests(self) -> dict[str, str]:
        return {name: read.artefact_digest for name, read in self.references.items()}

    def __str__(self) -> str:
        references = "".join(f" with reference {read}," for read in self.references.values())
        return (
            f"{super().__str__()},{references}"
            f" about {format_whole(self.tokens)} tokens,"
            f" {pluralise(self.prior_verdicts, 'prior verdict')}"
        ) + (f" of {self.prior_verdicts + self.other_verdicts}" if self.other_verdicts else "")


class Anchoring(Record):
    cost_lines: int
    total: Figure
    currency: str
    max_saving_share: Figure
    derived: bool = False  # from the bundle's tables, where no person has reviewed it
    period: Period | None = Field(default=None, exclude=True)  # said, but not stored

    def __str__(self) -> str:
        period = {"year": " a year", "total": " in total", None: ""}[self.period]
        return (
            f"{pluralise(self.cost_lines, 'cost line')},"
            f" {format_money(self.total, self.currency)}{period};"
            f" ceiling {format_number(self.max_saving_share * 100)}%"
            + ("; DERIVED from the bundle's tables for this run" if self.derived else "")
        )


class ModelPlan(Record):
    profile: str
    models: Mapping[str, str]  # by role
    window: int
    window_source: str
    navigates: bool  # False if the bundle is read whole
    most_cost: Figure | None = None  # where the profile has prices
    currency: str | None = None

    @property
    def cost(self) -> str:
        return "" if self.most_cost is None else f"at most {self.most_cost:.2f} {self.currency}"

    def __str__(self) -> str:
        how = (
            "searches and reads parts of the bundle" if self.navigates else "reads the bundle whole"
        )
        window = f"window {format_whole(self.window)} tokens ({self.window_source})"
        return f"profile {self.profile}; {how}; {window}"


class Caps(Record):
    max_rounds: PositiveInt = 3
    max_tokens: PositiveInt = 100_000
    top_k: PositiveInt = 3

    def __str__(self) -> str:
        return f"{pluralise(self.max_rounds, 'round')} / {format_whole(self.max_tokens)} tokens"


class RunSource(Record):
    """What a run was started on, so that its proposals can be held against that later."""

    path: str  # of the bundle, context set or artefact, from the workspace's root if it lies there
    is_context_set: bool
    has_own_mandate: bool  # the project's, and not one that was given for this run


class Announcement(Record):
    project_id: str
    mandate: Mandate
    reads: Reading
    anchoring: Anchoring | None
    dimension: str | None
    caps: Caps
    contacts: tuple[str, ...]  # every endpoint and tool; the run contacts nothing else
    model: ModelPlan | None = None
    source: RunSource | None = None  # format 1 does not say

    @property
    def anchoring_word(self) -> str:
        if self.anchoring is None:
            return UNANCHORED
        return "derived" if self.anchoring.derived else "anchored"

    @property
    def heading(self) -> str:
        return f"Run mandate for {self.project_id}" + ("" if self.anchoring else f" ({UNANCHORED})")

    def rows(self) -> list[tuple[str, str]]:
        """Each label with its text. A row with no label continues the one above."""
        mandate = self.mandate
        evaluates = []
        if mandate.approaches:
            evaluates.append(
                f"{pluralise(len(mandate.approaches), 'approach', 'approaches')} from the mandate"
            )
        if mandate.allow_own_proposals:
            evaluates.append("the system's own proposals")
        unanchored = f"{UNANCHORED}: no cost baseline, so no quantity or price is checked"
        rows = [
            ("Objective", mandate.objective),
            ("Evaluates", " + ".join(evaluates)),
            *(("", f"{n}. {a.id} — {a.label}") for n, a in enumerate(mandate.approaches, 1)),
            ("Reads", str(self.reads)),
            ("Anchored", str(self.anchoring or unanchored)),
            ("Scoped to", self.dimension or ""),
            ("Model", str(self.model or "")),
            ("Stops at", str(self.caps)),
            ("Costs", self.model.cost if self.model else ""),
            contacts_row(self.contacts),
            ("Success", mandate.success_criteria),
        ]
        return [(label, text) for label, text in rows if text]


class DryRun(Record):
    announcement: Announcement
    status: str
    expected_tokens: int  # if every approach settles in its first round

    @property
    def exceeds_cap(self) -> bool:
        return self.expected_tokens > self.announcement.caps.max_tokens

    @property
    def estimate(self) -> str:
        cap = format_whole(self.announcement.caps.max_tokens)
        expected = f"about {format_whole(self.expected_tokens)} tokens at one round an approach"
        if self.exceeds_cap:
            return f"{expected}, so the cap of {cap} will stop the run early"
        return f"{expected}, and at most {cap}"
