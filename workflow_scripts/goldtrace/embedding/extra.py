"""Check that the optional libraries which run a model are installed, without importing them."""

from importlib.util import find_spec

from goldtrace.errors import InputError

_MODULES = ("sentence_transformers", "onnx", "onnxruntime")


def require_embed_extra(what: str) -> None:
    if not all(map(find_spec, _MODULES)):
        raise InputError(
            f"{what} needs the embed extra; in goldtrace's folder, run `make embed` "
            "or `pip install '.[embed]'`"
        )
