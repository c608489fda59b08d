"""The `questions` section of the config."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge

DEFAULT_ANSWERERS = ("static_topk", "decompose", "iterative", "graph_navigator", "verify_then_answer")


@dataclass(frozen=True)
class QuestionSettings:
    """Questions on documents. They are asked if `suites` names any."""

    suites: Sequence[str] = ()
    """Shipped suites by name, `all` of them, or suite files and sheets of your own."""
    corpus: str | None = None
    """The folder of documents that the sheets ask about."""
    baseline: str = "static_topk"
    """The agent that the others are compared with."""
    budgets: Sequence[Annotated[int, Ge(1)]] = (2, 4, 8, 12, 16)
    """Each question is asked again under each of these budgets."""
    ablate: bool = True
    """Ask each question again without each of an agent's tools."""
