"""A command that is run for each query, and whose output names paths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from goldtrace.arms.external.answers import Order
from goldtrace.arms.external.hosting import HostedArm
from goldtrace.arms.external.settings import Hosted
from goldtrace.arms.external.transports import command_output
from goldtrace.arms.harness import Harness


@dataclass(frozen=True)
class Settings(Hosted):
    command: Sequence[str] = ()
    """The program and its arguments, with placeholders such as `{query}`."""
    stdin: str | None = None
    """What to write to its standard input, with placeholders."""
    order: Order = "output"
    """How [files are ranked](own-arm.md#the-order-of-results)."""


class Arm(HostedArm[Settings]):
    def __init__(self, settings: Settings, context: Harness) -> None:
        super().__init__(settings, context)
        self.order = settings.order

    def search(self, values: Mapping[str, Any]) -> Any:
        return command_output(self.workspace, self.settings.command, self.settings.stdin, values)
