"""The format version stamped on everything goldtrace stores."""

from goldtrace.errors import InputError

FORMAT_VERSION = 1


def require_readable(version: int, what: object) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} has format version {version}, but this goldtrace reads up to {FORMAT_VERSION}; "
            "upgrade goldtrace"
        )
