"""The `reproduce` section of the config."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge


@dataclass(frozen=True)
class ReproduceSettings:
    """trace2code tasks, made by running a fix's tests in a sandbox."""

    preset: Literal["auto", "pytest", "go", "cargo", "npm"] = "auto"
    """The test runner; `auto` takes the one that most of the repository's test files are for."""
    command: Sequence[str] = ()
    """Arguments to run instead of the preset's; one that is `{tests}` becomes the changed test files."""
    toolchains: Sequence[str] = ()
    """More folders that tests may read, such as a virtual environment. Each one's bin/ goes first on PATH."""
    dependencies: Mapping[str, str] = field(default_factory=dict)
    """Read-only folders to link into the checkout, by their place in it, such as `node_modules`."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to set for the tests, which inherit none."""
    timeout_s: Annotated[int, Ge(1)] = 120
    """The time that one test run may take, compiling included."""
    memory_mb: Annotated[int, Ge(64)] = 4096
    """The memory that one test run may use."""
    max_output_bytes: Annotated[int, Ge(1000)] = 2_000_000
    """The most that one test run may print."""
    max_query_chars: Annotated[int, Ge(200)] = 6000
    """The length of failure output past which a query loses its middle."""
    max_attempts: Annotated[int, Ge(1)] = 200
    """The most changes of one repository whose tests are run."""
    unsandboxed: bool = False
    """Run tests without bubblewrap, so that the repository's code can reach your files and the network."""
