"""Results that are slow, or need other people's data, and so are kept in the repository."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import storage
from ..emulator import Emulator
from ..parameters import Array
from . import ROOT, MissingInputError


class StaleResultError(RuntimeError):
    """A stored result is missing, or was made with other weights or settings."""


def _path(name: str) -> Path:
    return Path(os.environ.get("CUE_RESULTS", ROOT / "data" / "results"), f"{name}.npz")


def recall(name: str) -> dict[str, Array]:
    """A result that another chapter stores, with that chapter's settings."""
    found, arrays = storage.load(_path(name), "stored result")
    if found["weights"] != Emulator().digest:
        raise StaleResultError(f"The stored result {name!r} is for other weights. Run `make book RERUN=1`.")
    return arrays


def stored(name: str, compute: Callable[..., Mapping[str, Any]], rerun: bool, **settings: Any) -> dict[str, Array]:
    """The arrays of ``compute(work, **settings)``, from ``data/results`` unless ``rerun`` is true.

    ``work`` is a folder that outlasts an interrupted rerun, so that it can resume. A current result whose inputs are
    absent is kept. The environment variable ``CUE_RESULTS`` names another place for the results.
    """
    path, wanted = _path(name), json.loads(json.dumps({"weights": Emulator().digest, **settings}))
    found, arrays = storage.load(path, "stored result") if path.exists() else ({}, {})
    if rerun:
        work = path.parent / "work" / f"{name}-{hashlib.sha256(repr(wanted).encode()).hexdigest()[:12]}"
        work.mkdir(parents=True, exist_ok=True)
        try:
            storage.save(path, "stored result", wanted, compute(work, **settings))
            found, arrays = storage.load(path, "stored result")
        except MissingInputError as error:
            if found != wanted:
                raise
            print(f"Kept the stored result {name!r}: {error}")
        shutil.rmtree(work)
    if found != wanted:
        raise StaleResultError(
            f"The stored result {name!r} is for {found or 'nothing'}, not {wanted}. "
            "Set rerun = True in the notebook, or run `make book RERUN=1`."
        )
    return arrays
