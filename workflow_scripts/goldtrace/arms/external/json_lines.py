"""An arm whose retriever is one process, which answers each line of JSON with another."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from goldtrace.arms.external.answers import Order, as_json
from goldtrace.arms.external.checkout import Move
from goldtrace.arms.external.hosting import HostedArm, S
from goldtrace.arms.external.program import Program
from goldtrace.arms.faults import Fault, Refusal

_SEARCH_KEYS = ("id", "query", "title", "body", "diff", "given", "want", "limit")


class JsonLinesArm(HostedArm[S]):
    order: Order = "score"
    _program: Program | None = None

    @abstractmethod
    def command(self) -> Sequence[str]: ...

    def start(self) -> None:
        self._program = self.place.start(self.command(), fed=True)

    def stop(self) -> None:
        if self._program:
            self._program.stop()
        self._program = None

    def show(self, move: Move, is_first: bool) -> None:
        changes = {"changed": None, "removed": None}
        self.call("snapshot", changes if is_first else {"changed": move.written, "removed": move.removed})

    def search(self, values: Mapping[str, Any]) -> Any:
        return self.call("search", {key: values[key] for key in _SEARCH_KEYS})

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        assert self._program
        where = {key: self.place.values[key] for key in ("checkout", "state", "commit")}
        if self._program.discard_output():
            self.context.note("output_ignored", "nothing had been asked")
        self._program.send(json.dumps({"type": tool, **where, **arguments}).encode() + b"\n")
        while not (line := self._program.line().decode(errors="replace").strip()):
            pass
        if isinstance(reply := as_json(line), str):
            raise Fault(f"wrote {line[:40]!r}, which is no JSON object or list")
        if isinstance(reply, dict):
            if "id" in arguments and reply.get("id") not in (None, arguments["id"]):
                raise Fault("answered another request")
            if error := reply.get("error"):
                raise Refusal(str(error))
        return reply
