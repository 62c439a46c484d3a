"""Versioned ``.npz`` files: plain arrays and a JSON header, written whole or not at all."""

import json
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .parameters import Array

#: The current version of each format.
FORMATS = {"runs": 1, "weights": 2, "sources": 1, "fit result": 1, "catalogue fit": 3, "stored result": 1}

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of ``path`` only once the writing has succeeded."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save(path: PathLike, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """Write a file of one of the :data:`FORMATS`."""
    text = json.dumps({"format": kind, "version": FORMATS[kind], **header})
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, header=np.array(text.encode()), **arrays)


def load(path: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """Read the header and the arrays of a file that :func:`save` wrote."""
    try:
        with np.load(path) as file:
            arrays = dict(file)
        header = json.loads(arrays.pop("header").item())
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is not a Cue file of the format {kind!r}, or it is damaged.") from error
    if (found := header.pop("format")) != kind:
        raise ValueError(f"{path} has the format {found!r}, not {kind!r}.")
    if (version := header.pop("version")) > FORMATS[kind]:
        raise ValueError(f"{path} has format version {version}, from a later release. Upgrade cue-nebular.")
    return header, arrays
