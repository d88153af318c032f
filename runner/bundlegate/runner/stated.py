"""Proposals built from the mandate's own figures, with no model."""

from typing import NamedTuple, Self

from bundlegate.formats.mandate import Approach
from bundlegate.formats.outbox import Run
from bundlegate.formats.reasons import Reason
from bundlegate.runner.job import Job
from bundlegate.runner.outbox import Outbox
from bundlegate.runner.recorder import Judged, NotEvaluated, RunRecorder
from bundlegate.validator.stated import judge_stated


class StatedRun(NamedTuple):
    """Started and finished as a `LiveRun` is, but it costs nothing and cannot fail."""

    recorder: RunRecorder

    @classmethod
    def start(cls, job: Job, outbox: Outbox, run_id: str | None, started_at: str) -> Self:
        config = outbox.start_run(run_id, job.announce(), "from-mandate", started_at)
        return cls(RunRecorder(job, config, outbox))

    def finish(self) -> Run:
        for approach in self.recorder.unfinished:
            self.recorder.record(approach, evaluate_stated(self.recorder.job, approach))
        return self.recorder.close()


def evaluate_stated(job: Job, approach: Approach) -> Judged | NotEvaluated:
    stated = judge_stated(approach, job.validation_context)
    return NotEvaluated(stated) if isinstance(stated, Reason) else Judged(*stated)
