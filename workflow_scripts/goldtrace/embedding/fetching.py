"""Bring a model to disk and pin it, before any job starts: compute nodes are often offline."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from goldtrace.errors import InputError

_COMMIT = re.compile(r"[0-9a-f]{40}")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.h5", "*.msgpack", "*.ot", "*.gguf"]
_OLD_WEIGHTS = "pytorch_model*.bin"
_HUB_TIMEOUT_S = 20


class FetchedModel(NamedTuple):
    folder: Path
    revision: str
    """The hub's commit, or a hash of the folder's content."""

    def config(self, name: str) -> Any:
        """One of its JSON files; empty if it has no such file."""
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            return {}
        except ValueError:
            raise InputError(f"{self.folder / name} is not valid JSON; fetch the model again") from None

    def weight_bytes(self) -> int:
        return sum(path.stat().st_size for path in _weights(self.folder))

    def is_cross_encoder(self) -> bool:
        return bool(self.config("config_sentence_transformers.json").get("model_type") == "CrossEncoder")

    def own_code(self) -> list[str]:
        """The classes that it brings, as `module.Class`, or `owner/name--module.Class` from elsewhere."""
        maps = [self.config(name).get("auto_map", {}) for name in ("config.json", "tokenizer_config.json")]
        entries = [
            entry for found in maps for entry in (found.values() if isinstance(found, dict) else found)
        ]
        named = [
            name for entry in entries for name in (entry if isinstance(entry, list) else [entry]) if name
        ]
        types = [module["type"] for module in self.config("modules.json")]
        return [*named, *(name for name in types if not name.startswith("sentence_transformers."))]


def fetch_model(name: str, revision: str | None) -> FetchedModel:
    folder = Path(name).expanduser()
    if folder.is_dir():
        if revision:
            raise InputError(f"model {name} is a folder, which has no revisions; leave `revision` out")
        if not _weights(folder):
            raise InputError(f"model folder {name} holds no weights; give one that `save` has written")
        return FetchedModel(folder.resolve(), _content_hash(folder))
    if name.count("/") != 1 or name[0] in "./~":
        raise InputError(f"model {name} is no folder; give a folder, or a name on the hub as owner/name")
    folder = _snapshot(name, revision, code_only=False)
    return FetchedModel(folder, folder.name)


def fetch_borrowed_code(model: FetchedModel) -> dict[str, str]:
    """Fetch the other hub repositories whose code `model` runs. Returns their commits."""
    names = sorted({entry.partition("--")[0] for entry in model.own_code() if "--" in entry})
    return {name: _snapshot(name, None, code_only=True).name for name in names}


def _snapshot(name: str, revision: str | None, code_only: bool) -> Path:
    # Imported late: most plans have no model.
    from huggingface_hub import HfApi, snapshot_download

    def download(ignored: list[str], offline: bool) -> Path:
        allowed = ["*.py"] if code_only else None
        found = snapshot_download(
            name, revision=revision, allow_patterns=allowed, ignore_patterns=ignored, local_files_only=offline
        )
        if not code_only and not _weights(Path(found)):
            raise FileNotFoundError("it has no PyTorch weights")
        return Path(found)

    def cached() -> Path:
        return download([*_OTHER_RUNTIMES, _OLD_WEIGHTS], offline=True)

    if _COMMIT.fullmatch(revision or ""):
        with suppress(OSError, ValueError):
            return cached()
    try:
        # Named as the download names it: a mirror may answer differently when given no revision.
        latest = HfApi().model_info(name, revision=revision or "main", timeout=_HUB_TIMEOUT_S)
        with suppress(OSError, ValueError):
            if (folder := cached()).name == latest.sha:
                return folder
        files = latest.siblings or []
        has_new = any(re.fullmatch(r"[^/]+\.safetensors", file.rfilename) for file in files)
        return download([*_OTHER_RUNTIMES, *([_OLD_WEIGHTS] if has_new else [])], offline=False)
    except Exception as error:  # the hub's HTTP library, and so its errors, change between versions
        with suppress(OSError, ValueError):
            return cached()
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answers {status}" if status else str(error).partition("\n")[0][:100]
        raise InputError(
            f"model {name}{f' at {revision}' if revision else ''} is not cached and cannot be fetched "
            f"({cause}); check its name, the revision and the network, or give a folder"
        ) from None


def _weights(folder: Path) -> list[Path]:
    return [path for pattern in ("*.safetensors", _OLD_WEIGHTS) for path in folder.rglob(pattern)]


def _content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
            with path.open("rb") as file:
                digest.update(bytes(relative) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"
