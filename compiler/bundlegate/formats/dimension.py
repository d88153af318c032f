"""A dimension config: one kind of cost, such as energy, that a run is held to."""

from bundlegate.base.record import Record, Text
from bundlegate.formats.costs import CostLine


class Dimension(Record):
    dimension: Text
    code_prefixes: tuple[Text, ...] = ()

    def admits(self, concept_dimension: str) -> bool:
        """Say whether a concept or cost line is in scope: it has this dimension, or none."""
        return concept_dimension.casefold() in ("", self.dimension.casefold())

    def covers(self, code: str, line: CostLine | None) -> bool:
        """Say whether a cost line is in scope, by its own dimension or else by its code."""
        if line and line.dimension:
            return self.admits(line.dimension)
        return code.startswith(self.code_prefixes)
