"""Agent Retrieval Bench's releases on the Hugging Face Hub. `HF_ENDPOINT` points at another server."""

import os
import re
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import zstandard

from goldtrace.errors import InputError
from goldtrace.io.atomic import replacing, write_text
from goldtrace.io.manifest import require_replaceable, sha256

DATASET = "eyuansu71/agent_retrieval_bench"

_ARCHIVE = re.compile(r"releases/(\w[\w.-]*)/agent_retrieval_bench_\1\.tar\.zst")
_DIGEST = re.compile(r"\b[0-9a-f]{64}\b")
_RECEIPT = re.compile(rb"[0-9a-f]{64}  archive\n[0-9a-f]{64}  samples\.jsonl\n")
_MAX_SAMPLES_BYTES = 2**30
_MAX_WINDOW_BYTES = 2**31  # what `zstd --long=31` needs


class Release(NamedTuple):
    name: str
    archive: str
    """Its path in the data set."""
    size: int


class Hub(NamedTuple):
    dataset: str = DATASET
    revision: str | None = None

    def releases(self) -> dict[str, Release]:
        from huggingface_hub import HfApi

        with self._asking("list the releases"):
            entries = list(
                HfApi(token=_token()).list_repo_tree(
                    self.dataset, "releases", recursive=True, revision=self.revision, repo_type="dataset"
                )
            )
        found = ((_ARCHIVE.fullmatch(entry.path), getattr(entry, "size", 0)) for entry in entries)
        return dict(sorted((path[1], Release(path[1], path[0], size)) for path, size in found if path))

    def download(self, release: Release, folder: Path) -> bool:
        """Put the release's samples at `samples_path`. False if they were there already, unchanged."""
        target, scratch = samples_path(folder, release.name), folder / ".partial" / release.name
        receipt = target.with_name("checksums.txt")
        require_replaceable(receipt, lambda path: bool(_RECEIPT.fullmatch(path.read_bytes())), "--to")
        written = receipt.read_text("ascii") if receipt.exists() else ""
        require_replaceable(target, lambda path: f"{sha256(path)}  {path.name}" in written, "--to")
        listed = self._fetch(f"{release.archive}.sha256", scratch).read_text("ascii", errors="replace")
        if not (published := _DIGEST.search(listed.lower())):
            shutil.rmtree(scratch)
            raise InputError(f"{release.archive}.sha256 holds no SHA-256; choose another --revision")
        is_current = target.is_file() and written == _receipt(published[0], target)
        # A transfer that breaks leaves its part in `scratch` for the next; any other end removes it.
        archive = None if is_current else self._fetch(release.archive, scratch)
        try:
            if archive:
                if sha256(archive) != published[0]:
                    raise InputError(
                        f"{release.name}: the archive does not match its published SHA-256, and was "
                        "deleted; download it again"
                    )
                samples = archive.with_name(target.name)
                _extract_samples(archive, release.name, samples)
                # In this order, a kill leaves no samples that the receipt does not list.
                target.unlink(missing_ok=True)
                write_text(receipt, _receipt(published[0], samples))
                with replacing(target) as temporary:
                    shutil.move(samples, temporary)
        finally:
            shutil.rmtree(scratch)
            if not any(scratch.parent.iterdir()):
                scratch.parent.rmdir()
        return not is_current

    def _fetch(self, name: str, scratch: Path) -> Path:
        from huggingface_hub import hf_hub_download

        scratch.mkdir(parents=True, exist_ok=True)
        with self._asking(f"download {name}"):
            return Path(
                hf_hub_download(
                    self.dataset,
                    name,
                    repo_type="dataset",
                    revision=self.revision,
                    local_dir=scratch,
                    token=_token(),
                )
            )

    @contextmanager
    def _asking(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the client passes on the errors of whichever HTTP library it has
            status = getattr(getattr(error, "response", None), "status_code", None)
            remedy = {
                401: "check --dataset, and HF_TOKEN if it is set or needed",
                403: "set HF_TOKEN to a token that may read it",
                404: "check --dataset and --revision",
                429: "wait, or set HF_TOKEN, and try again",
            }.get(status or 0, "check the network, HF_ENDPOINT and the disk, and try again")
            cause = f"status {status}" if status else type(error).__name__
            raise InputError(f"{self.dataset}: cannot {action} ({cause}); {remedy}") from None


def samples_path(folder: Path, release: str) -> Path:
    return folder / "benchmark" / release / "samples.jsonl"


def _token() -> str | bool:
    return os.environ.get("HF_TOKEN", "").strip() or False


def _receipt(archive_digest: str, samples: Path) -> str:
    return f"{archive_digest}  archive\n{sha256(samples)}  {samples.name}\n"


def _extract_samples(archive: Path, release: str, target: Path) -> None:
    """Copy one regular file's bytes to a path of our own. No name, link or mode of the archive is used."""
    wanted = f"benchmark/{release}/samples.jsonl"
    unpacker = zstandard.ZstdDecompressor(max_window_size=_MAX_WINDOW_BYTES)
    try:
        with (
            archive.open("rb") as packed,
            unpacker.stream_reader(packed, read_across_frames=True) as stream,
            tarfile.open(fileobj=stream, mode="r|") as members,
        ):
            for member in members:
                is_wanted = member.name.removeprefix("./").removeprefix("data/") == wanted
                if is_wanted and member.isfile() and (content := members.extractfile(member)):
                    if member.size > _MAX_SAMPLES_BYTES:
                        raise InputError(
                            f"{release}: {wanted} is over 1 GiB, so is no task file; choose another release"
                        )
                    with replacing(target) as temporary, temporary.open("wb") as file:
                        shutil.copyfileobj(content, file)
                    return
    except (tarfile.TarError, zstandard.ZstdError):
        raise InputError(
            f"{release}: the archive is not a whole .tar.zst; choose another --revision"
        ) from None
    raise InputError(f"{release}: the archive holds no file {wanted}; choose another release")
