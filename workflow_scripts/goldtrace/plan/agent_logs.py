"""What the plan holds of an arm that reads an agent's logs: where they are, and a digest of them."""

from pathlib import Path

from goldtrace.errors import InputError
from goldtrace.plan.arms import Arm
from goldtrace.plan.checking import blaming
from goldtrace.plan.specs import Spec
from goldtrace.plan.user_code import content_digest
from goldtrace.tasks import stable_id


def log_needs(name: str, arm: Arm) -> Spec:
    if arm.ranker != "agent_logs":
        return {}
    with blaming(f"arm '{name}'"):
        if not arm.settings["logs"]:
            raise InputError(f"nothing to read; set arms.{name}.logs")
        if arm.settings["search"] or arm.settings["seed"] != "none":
            raise InputError("its runs are over, so it can have no search or seed; remove them")
        path = Path(arm.settings["logs"]).expanduser().resolve()
        return {"settings": arm.settings | {"logs": str(path)}, "version": _digest(path)}


def _digest(path: Path) -> str:
    # Here, so that other runs do not load the readers.
    from goldtrace.traces.log_files import log_files
    from goldtrace.traces.reading import FORMATS, is_log

    try:
        files = log_files(path)
        if not any(map(is_log, files)):
            raise InputError(f"{path}: holds no log that goldtrace knows; give logs of {', '.join(FORMATS)}")
        # Their names count too, since those say which task a log is of.
        return stable_id(content_digest(files), *(str(file.relative_to(path.parent)) for file in files))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read; make it readable") from None
