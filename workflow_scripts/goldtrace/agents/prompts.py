"""The task prompt. Every agent gets the same words, so that only the tools differ."""

from goldtrace.agents.protocol import Assignment
from goldtrace.tasks.candidate import query_text

_WANTED = {
    "source": "the source files that must change",
    "tests": "the existing test files that must change",
    "related": "the other files that must change",
}
TEMPLATE = "Find {wanted} for the task below, in this repository. Do not edit anything.\n\n{task}"
_GIVEN = "These files are already known; leave them out:"
_SEEDED = "These files may help:"


def wording(closing: str) -> list[str]:
    """All the fixed words of a prompt, for an agent's identity."""
    return [TEMPLATE, *_WANTED.values(), _GIVEN, _SEEDED, closing]


def task_prompt(assignment: Assignment, closing: str) -> str:
    """The prompt for one run. `closing` says how to answer."""
    request = assignment.request
    parts = [
        TEMPLATE.format(
            wanted=_WANTED[request.want], task=query_text(request.title, request.body, request.diff)
        )
    ]
    if request.given:
        parts.append(f"{_GIVEN} {', '.join(request.given)}")
    if assignment.seed:
        parts += [_SEEDED, *(step.output for step in assignment.seed)]
    return "\n\n".join((*parts, closing))
