"""A program that keeps running, and answers each line of JSON with another."""

from collections.abc import Sequence
from dataclasses import dataclass

from goldtrace.arms.external.hosting import JsonLinesArm
from goldtrace.arms.external.settings import Hosted


@dataclass(frozen=True)
class Settings(Hosted):
    process: Sequence[str] = ()
    """The program and its arguments."""


class Arm(JsonLinesArm[Settings]):
    def command(self) -> Sequence[str]:
        return self.settings.process
