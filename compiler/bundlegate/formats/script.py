"""`--scripted-replies`: what each role answers, in order, in place of a model."""

from typing import Any

from bundlegate.base.record import Record


class Script(Record):
    """The replies for each role. Each is text, an object, or a tool call under `call`."""

    proposer: tuple[Any, ...] = ()
    checker: tuple[Any, ...] = ()
    manager: tuple[Any, ...] = ()
    navigator: tuple[Any, ...] = ()
    hypothesiser: tuple[Any, ...] = ()
    scorer: tuple[Any, ...] = ()
    drafter: tuple[Any, ...] = ()
