"""The module that a model's file holds, as TVM's own importers and loader give it."""

import json
import re
from pathlib import Path

import tvm

from repro.compilers.tvm.graph.importing import load_model
from repro.compilers.tvm.ir.nodes import Node, describe, kind
from repro.compilers.tvm.messages.capture import Failure
from repro.model.errors import InputError
from repro.model.formats import FORMATS

_REFUSAL = re.compile(
    r"unsupported|not (yet |currently )?(supported|implemented)|NotImplemented", re.IGNORECASE
)


def module_in(path: Path) -> Node | Failure:
    """An IRModule or a PrimFunc, or the error of an importer on a sound model.

    It raises InputError for a file that cannot be read, and for a model that the importer refuses.
    """
    if path.suffix.lower() not in FORMATS:
        return _saved_by_tvm(path)
    model = load_model(path)
    try:
        return model.to_relax()
    except Exception as error:
        words = describe(error)
    if why := model.why_invalid():
        raise InputError(f"neither {model.title} nor TVM takes this model: {why[:600]}")
    if _REFUSAL.search(words):
        raise InputError(f"TVM's {model.importer} does not take this model: {words[:600]}")
    return Failure(model.importer, words, model.importer, kind="importer")


def _saved_by_tvm(path: Path) -> Node:
    try:
        loaded = tvm.ir.load_json((raw := path.read_bytes()).decode(json.detect_encoding(raw)))
    except Exception as error:
        raise InputError(
            f"TVM {tvm.__version__} cannot load it, and may not have saved it: {describe(error)[:300]}"
        ) from None
    if kind(loaded) not in ("IRModule", "PrimFunc"):
        raise InputError(f"it holds a {kind(loaded)}; an IRModule or a PrimFunc is needed")
    return loaded
