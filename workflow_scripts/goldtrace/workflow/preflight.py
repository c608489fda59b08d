"""The check before a run: refuse a user's own arm that can answer nothing at all.

An arm is first asked about the first commit of the bundled sample. That is quick, and is in no task's
future. It may fail there only because it is made for the user's repository, so unless the cause rules that
out, it is asked again about the oldest snapshot of the run's own tasks.
"""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from goldtrace.arms.external.settings import server_url
from goldtrace.arms.faults import COULD_NOT_START
from goldtrace.arms.runner import is_failure
from goldtrace.errors import InputError
from goldtrace.index.scope import Scope
from goldtrace.io.git.process import user_git
from goldtrace.io.parquet import Row, read_rows
from goldtrace.tasks.sample.build import sample_repository
from goldtrace.workflow.jobs.index import IndexSpec
from goldtrace.workflow.jobs.job import Repo
from goldtrace.workflow.jobs.run_arm import ArmSpec, RunSpec
from goldtrace.workflow.plan.paid import requests_file
from goldtrace.workflow.plan.plan import Plan
from goldtrace.workflow.trial import Attempt, Bench, attempt, bench

_TIMEOUT_S = 30
_REAL_REQUESTS = 3
_ON_ANY_REPOSITORY = re.compile(
    rf"{COULD_NOT_START}: "
    r"(the server has no tool|setup failed|HTTP status 40|ConnectError|.*Cannot find module)"
)
_FAILED_IMPORT = re.compile(r"in <module>\n +(import|from) .*\n(?: .*\n)?(ModuleNotFound|Import)Error: ")
_NOT_FOR_ARMS = ("arms", "compare", "score")


class Display(Protocol):
    def begin(self, work: str) -> None: ...

    def tell(self, news: str) -> None: ...


class Preflight(NamedTuple):
    plan: Plan
    config: str | None
    """The config file, as the user wrote it."""

    def on_the_sample(self, display: Display) -> list[ArmSpec]:
        """Refuse an arm that would fail on any repository. Returns those for `on_the_tasks`."""
        if not (arms := list(self._changed_arms())):
            return []
        # With one snapshot, a retriever may keep for good the first index that it builds.
        if self._provenance["config"]["one_snapshot"]:
            return arms
        assert arms[0].program
        cache = Path(arms[0].program.builds).parent
        repo = Repo("sample", "sample", sample_repository(cache))
        first = user_git(repo.location, "rev-list", "--max-parents=0", "HEAD")
        doubted = []
        with bench(IndexSpec(repo, Scope(), 2**20), cache, first, ()) as sample:
            for arm in arms:
                if failed := self._failure(sample, _leaving_its_index(arm), display):
                    if _fails_anywhere(arm, failed):
                        raise self._refusal(arm, failed, next(iter(self.plan.repos.values())))
                    doubted.append(arm)
        return doubted

    def on_the_tasks(self, arms: Sequence[ArmSpec], display: Display) -> None:
        """Refuse an arm that fails on every repository. The requests tables must have been made."""
        failures: dict[str, InputError] = {}
        for folder, repo in self.plan.repos.items():
            if not (arms and (requests := read_rows(self.plan.out / requests_file(folder)))):
                continue
            commit, spec = requests[0]["base_commit"], self.plan.spec(IndexSpec, "index", repo=folder)
            first = [row for row in requests if row["base_commit"] == commit][:_REAL_REQUESTS]
            with bench(spec, self.plan.cache, commit, ()) as oldest:
                ends = [(arm, self._failure(oldest, arm, display, first)) for arm in arms]
            arms = [arm for arm, failed in ends if failed]
            now = {arm.name: self._refusal(arm, failed, repo, commit) for arm, failed in ends if failed}
            failures = {name: failures.get(name, refusal) for name, refusal in now.items()}
        if failures:
            raise next(iter(failures.values()))

    @property
    def _provenance(self) -> Any:
        return self.plan.jobs_of("summarise")[0].spec["provenance"]

    def _changed_arms(self) -> Iterator[ArmSpec]:
        """The user's own arms, less those that the folder's last whole run ran in just this way."""
        try:
            earlier = json.loads((self.plan.out / "provenance.json").read_bytes())
        except (OSError, ValueError):
            earlier = None
        now = json.loads(json.dumps(self._provenance))
        fused = {name for arm in now["config"]["arms"].values() for name in arm.get("of", ())}
        for name, job in {job.wildcards["arm"]: job for job in self.plan.jobs_of("run_arm")}.items():
            arm = self.plan.spec(RunSpec, "run_arm", **job.wildcards).arm
            is_as_before = arm.version and earlier and _setting(earlier, name) == _setting(now, name)
            if arm.program and name in (*now["arms"], *fused) and not is_as_before:
                yield arm

    def _failure(
        self, where: Bench, arm: ArmSpec, display: Display, requests: Iterable[Row] = ()
    ) -> Attempt | None:
        """The arm's last failure, if it fails on every request. Being slow is no failure."""
        display.begin(f"check {arm.name}")
        failed = None
        with where.opened(arm, _TIMEOUT_S) as running:
            for request in (*(where.request(known.query) for known in where.known_answers()), *requests):
                failed = attempt(running, request)
                if failed.timed_out:
                    command = self._command(arm, next(iter(self.plan.repos.values())))
                    display.tell(
                        f"{arm.name} gave no answer in {_TIMEOUT_S} s. If it hangs, see `{command}`."
                    )
                if failed.timed_out or not is_failure(failed.outcome):
                    return None
        return failed

    def _refusal(self, arm: ArmSpec, failed: Attempt, repo: Repo, commit: str = "") -> InputError:
        cause = "; ".join([failed.error, *failed.argument_faults()])
        command = self._command(arm, repo, commit)
        return InputError(f"arm '{arm.name}' answers nothing ({cause}); for more, run `{command}`")

    def _command(self, arm: ArmSpec, repo: Repo, commit: str = "") -> str:
        config = ["--config", self.config] if self.config else []
        place = f"{repo.location}{f'@{commit[:12]}' * bool(commit)}"
        return shlex.join(["goldtrace", "try", arm.name, *config, "--repo", place])


def _setting(provenance: Any, arm: str) -> object:
    """All that a run's provenance says of how it ran one arm."""
    config = provenance.get("config", {})
    return (
        provenance.get("code", {}).get(f"arm:{arm}"),
        config.get("arms", {}).get(arm),
        {key: value for key, value in config.items() if key not in _NOT_FOR_ARMS},
        [(repo["name"], repo["revision"]) for repo in provenance.get("repositories", ())],
    )


def _leaving_its_index(arm: ArmSpec) -> ArmSpec:
    """A server at a URL outlives the check, so it is only asked, and is shown no file of the sample."""
    if not server_url(arm.settings.get("mcp", ())):
        return arm
    return replace(arm, settings=arm.settings | dict.fromkeys(("checkout", "index", "status")))


def _fails_anywhere(arm: ArmSpec, failed: Attempt) -> bool:
    # The process of a Python arm survives any exception, once it has loaded the user's code.
    died = failed.error.startswith(f"{COULD_NOT_START}: exit status") and "Traceback" in failed.stderr
    did_not_load = arm.ranker == "python" and died
    lacks_argument = any("needs the argument" in fault for fault in failed.argument_faults())
    causes = (_ON_ANY_REPOSITORY.match(failed.error), _FAILED_IMPORT.search(failed.stderr))
    return did_not_load or lacks_argument or any(causes)
