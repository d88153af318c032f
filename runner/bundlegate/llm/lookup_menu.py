"""Offers a model its next lookup as a menu in a schema, for models that do not call tools.

A server can be made to keep to a schema, but not to call a tool. The chosen lookup is carried out
by the same tools, and recorded like any call.
"""

from typing import Literal

from bundlegate.base.record import Record
from bundlegate.llm.chat import Call, Json, Reply, Unparsable
from bundlegate.llm.parsing import parse_reply
from bundlegate.llm.schema import strict_schema
from bundlegate.llm.tool_history import ToolHistory
from bundlegate.llm.tools import clipped, tool_call


class _Read(Record):
    next: str


class _ReadOn(Record):
    # A question of its own, since a small model never picks "done" from among the files.
    found: Literal["yes", "no"]
    next: str


class _Search(_ReadOn):
    query: str


class LookupMenu:
    """What a model may do next: follow a lead from an earlier result, or search if none is left.

    Given both choices, a small model only repeats its search. It may stop once it has read a file.
    """

    def __init__(self, history: ToolHistory) -> None:
        self._made = {(entry.call.name, entry.call.arguments) for entry in history.entries}
        self.leads = {
            label: call
            for entry in history.entries
            for label, call in entry.result.leads
            if self._is_new(call)
        }
        searches = (tool for tool in history.offered if "query" in tool.parameters["properties"])
        self.searches = {} if self.leads else {tool.name: tool for tool in searches}
        self.may_stop = bool(history.files_read) or not self.leads

    def schema(self, bounded: bool) -> Json:
        return strict_schema(self._shape, {"next": self.leads or self.searches}, bounded)

    def calls_for(self, reply: Reply) -> tuple[Call, ...]:
        """The new lookups that a reply asks for, if any. Raises Unparsable."""
        match parse_reply(reply, self._shape):
            case _ReadOn(found="yes"):
                return ()
            case _Search(next=name, query=query) if name in self.searches:
                return tuple(filter(self._is_new, [tool_call(name, query=query.strip())]))
            case _ReadOn(next=label) if label in self.leads:
                return (self.leads[label],)
            case _ReadOn(next=label):
                raise Unparsable(f"'{clipped(label, 80)}' is not on the menu")
            case _Read(next=label):
                # The best hit too, since a small model is content with whatever it reads first.
                labels = dict.fromkeys([label, next(iter(self.leads))])
                return tuple(self.leads[each] for each in labels if each in self.leads)

    @property
    def _shape(self) -> type[_Read | _ReadOn]:
        return _Search if not self.leads else _ReadOn if self.may_stop else _Read

    def _is_new(self, call: Call) -> bool:
        return (call.name, call.arguments) not in self._made
