"""The outbox folder: one file for each record, and none ever overwritten."""

import os
import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bundlegate.base.errors import Refusal
from bundlegate.base.json_file import read_stored
from bundlegate.base.record import Record, StoredRecord
from bundlegate.base.writing import write_text
from bundlegate.formats.announcement import Announcement
from bundlegate.formats.exploration import Exploration
from bundlegate.formats.outbox import (
    RUN_FORMAT,
    Evaluation,
    Mode,
    Outcome,
    ParseFailures,
    ProposalRecord,
    Run,
    RunConfig,
    SettledApproach,
    Settlement,
)
from bundlegate.formats.portfolio import Portfolio
from bundlegate.formats.score import Score
from bundlegate.formats.work import sum_by_role


class _Work(StoredRecord):
    format: int = RUN_FORMAT
    line: SettledApproach


@dataclass(frozen=True)
class Outbox:
    folder: Path

    def path(self, *name: str) -> Path:
        return self.folder / f"{'-'.join(name)}.json"

    def start_run(
        self, run_id: str | None, announcement: Announcement, mode: Mode, started_at: str
    ) -> RunConfig:
        """Claim the run id, or the next free `run-NNN`, by writing the run's first record."""
        for name in self._names(run_id):
            # Run `a` with approach `b-c` would write the files of run `a-b` with approach `c`.
            if any(self.path(name, a.id, "proposal").exists() for a in announcement.mandate.agenda):
                continue
            config = RunConfig(
                run_id=name,
                started_at=started_at,
                mode=mode,
                anchored=announcement.anchoring is not None,
                anchoring=announcement.anchoring_word,
                artefact_digest=announcement.reads.artefact_digest,
                reference_digests=announcement.reads.reference_digests,
                announcement=announcement,
            )
            if self._claim(config, name, "runconfig"):
                return config
        raise self._taken(run_id)

    def start_portfolio(self, run_id: str | None, plan: Callable[[str], Portfolio]) -> Portfolio:
        """Claim the id of a run over several bundles, by writing its plan."""
        for name in self._names(run_id):
            if self._claim(portfolio := plan(name), name, "portfolio"):
                return portfolio
        raise self._taken(run_id)

    def write_portfolio(self, portfolio: Portfolio) -> None:
        """Write a portfolio's result in place of its plan."""
        write_text(self.path(portfolio.run_id, "portfolio"), portfolio.to_json())

    def start_exploration(
        self, run_id: str | None, begun: Callable[[str], Exploration]
    ) -> Exploration:
        """Claim the id, or the first free `explore-NNN`, by writing the record as it stands."""
        for name in [run_id] if run_id else (f"explore-{number:03}" for number in count(1)):
            if self._claim(record := begun(name), name, "exploration"):
                return record
        raise self._taken(run_id)

    def write_exploration(self, record: Exploration) -> None:
        write_text(self.path(record.run_id, "exploration"), record.to_json())

    def refuse_taken(self, run_id: str | None) -> None:
        """Refuse a run id that is in use. This is for checking before any server is contacted."""
        if run_id and any(self.path(run_id, kind).exists() for kind in ("runconfig", "portfolio")):
            raise self._taken(run_id)

    def write_evaluation(self, evaluation: Evaluation) -> None:
        name = evaluation.outcome.run_id, evaluation.outcome.approach_id
        proposal = self.path(*name, "proposal")
        if proposal.exists() and not self.path(*name, "outcome").exists():
            proposal.unlink()  # left by a run that was killed between the two writes
        self._write(evaluation.proposal, *name, "proposal")
        self._write(evaluation.outcome, *name, "outcome")

    def write_parse_failures(self, failures: ParseFailures) -> None:
        write_text(self.path(failures.run_id, "parse-failures"), failures.to_json())

    def write_progress(self, so_far: Settlement) -> None:
        """Write the settlement as it is when a run starts or resumes. `write_work` adds to it."""
        write_text(self.path(so_far.run_id, "progress"), so_far.to_json())

    def write_work(self, run_id: str, line: SettledApproach) -> None:
        """Record an approach's progress, in case the process is killed.

        Each approach has a file, so that recording costs no more in a run of a thousand.
        """
        write_text(self._work_path(run_id, line.approach_id), _Work(line=line).to_json())

    def write_settlement(self, settlement: Settlement) -> None:
        path = self.path(settlement.run_id, "settlement")
        write_text(path, settlement.to_json(), replace=bool(settlement.resumptions))
        # This one first: while it stands, the others are needed to tell what was spent.
        self.path(settlement.run_id, "progress").unlink(missing_ok=True)
        for line in settlement.approaches:
            self._work_path(settlement.run_id, line.approach_id).unlink(missing_ok=True)

    def write_score(self, score: Score) -> None:
        write_text(self.path(score.run_id, "score"), score.to_json())

    def progress_of(self, run: Run) -> Settlement | None:
        """Read a run's latest state, whether it finished, stopped or was killed."""
        path = self.path(run.config.run_id, "progress")
        if not path.exists():
            return run.settlement
        start = read_stored(path, Settlement)
        evaluated = {outcome.approach_id: outcome for _, outcome in run.evaluations}
        lines = []
        for line in start.approaches:
            later = self._work_path(start.run_id, line.approach_id)
            if line.approach_id in evaluated:  # its outcome holds the work
                lines.append(line.model_copy(update={"work": None}))
            else:
                lines.append(read_stored(later, _Work).line if later.exists() else line)
        unanswered = [line.work.tokens_by_role for line in lines if line.work]
        tokens = sum_by_role([each.tokens_by_role for each in evaluated.values()] + unanswered)
        return start.model_copy(update={"approaches": tuple(lines), "tokens_by_role": tokens})

    def first_record(self, run_id: str) -> Path:
        """The file that claims the id: a portfolio's plan, or a single run's configuration."""
        plan = self.path(run_id, "portfolio")
        return plan if plan.exists() else self.path(run_id, "runconfig")

    def whole_run_of(self, config: RunConfig) -> str:
        """Give the id of the portfolio that a run is a part of, or else the run's own."""
        whole = config.run_id.removesuffix(f"-{config.announcement.reads.bundle_id}")
        return whole if self.path(whole, "portfolio").exists() else config.run_id

    def tokens_spent_by(self, portfolio_id: str) -> int:
        """Add up every part's tokens, also where its bundle has since changed or been left out."""
        parts = (run for run in self.runs() if self.whole_run_of(run.config) == portfolio_id)
        return sum(so_far.token_usage.total for so_far in map(self.progress_of, parts) if so_far)

    def is_finished(self, run: Run) -> bool:
        if not run.settlement or self.path(run.config.run_id, "progress").exists():
            return False
        return not any(line.unfinished for line in run.settlement.approaches)

    def runs(self, bundle_ids: Container[str] | None = None) -> list[Run]:
        """Read every run, or those on one of these bundles. The oldest comes first."""
        configs = [read_stored(p, RunConfig) for p in self.folder.glob("*-runconfig.json")]
        if bundle_ids is not None:
            configs = [each for each in configs if each.announcement.reads.bundle_id in bundle_ids]
        return [self._read(c) for c in sorted(configs, key=lambda c: (c.started_at, c.run_id))]

    def portfolios(self) -> list[Portfolio]:
        """Read the record of every run over several bundles."""
        return [read_stored(p, Portfolio) for p in sorted(self.folder.glob("*-portfolio.json"))]

    def run(self, run_id: str) -> Run | None:
        path = self.path(run_id, "runconfig")
        return self._read(read_stored(path, RunConfig)) if path.exists() else None

    def _read(self, config: RunConfig) -> Run:
        run_id = config.run_id
        evaluations = (
            Evaluation(
                read_stored(self.path(run_id, approach.id, "proposal"), ProposalRecord),
                read_stored(self.path(run_id, approach.id, "outcome"), Outcome),
            )
            for approach in config.announcement.mandate.agenda
            if self.path(run_id, approach.id, "outcome").exists()
        )
        settled = self.path(run_id, "settlement")
        settlement = read_stored(settled, Settlement) if settled.exists() else None
        unparsed = self.path(run_id, "parse-failures")
        failures = read_stored(unparsed, ParseFailures).failures if unparsed.exists() else ()
        own = tuple(e for e in evaluations if e.outcome.run_id == run_id)
        scored = self.path(run_id, "score")
        score = read_stored(scored, Score) if scored.exists() else None
        return Run(config, own, settlement, failures, score)

    def _work_path(self, run_id: str, approach_id: str) -> Path:
        return self.path(f"{run_id}@{approach_id}", "progress")  # no id holds an @

    def _claim(self, record: Record, *name: str) -> bool:
        try:
            self._write(record, *name)
        except FileExistsError as error:
            if not self.folder.is_dir():
                raise Refusal(f"the outbox {self.folder} is not a folder") from error
            return False
        return True

    def _write(self, record: Record, *name: str) -> None:
        write_text(self.path(*name), record.to_json(), replace=False)

    def _taken(self, run_id: str | None) -> Refusal:
        return Refusal(f"run id '{run_id}' is taken in {self.folder}, and is never overwritten")

    def _names(self, run_id: str | None) -> Iterable[str]:
        return [run_id] if run_id else (f"run-{n:03}" for n in count(self._last_number() + 1))

    def _last_number(self) -> int:
        numbers = (re.match(r"run-(\d+)-", path.name) for path in self.folder.glob("run-*"))
        return max((int(number[1]) for number in numbers if number), default=0)


@dataclass(frozen=True)
class NoOutbox(Outbox):
    """For a run with no model whose records are only wanted in memory."""

    folder: Path = Path(os.devnull)

    def write_settlement(self, settlement: Settlement) -> None:
        pass

    def _write(self, record: Record, *name: str) -> None:
        pass
