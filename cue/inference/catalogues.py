"""Fit many objects into a folder, resumably.

``fits.jsonl`` is the folder's record: a header with the settings, then a line for each object as it finishes.
``summary.csv`` is rebuilt from it, and ``results/`` holds each object's posterior.
"""

import csv
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from tqdm import tqdm

from .. import storage
from ..emulator import Emulator
from ..parallel import as_finished, count_cores, open_executor, sole_writer
from ..parameters import LOGNO, NAMES, Array
from .fitting import fit_with
from .model import Model, members_needed
from .observations import Observation, as_text
from .priors import Tied, describe
from .results import FitResult
from .settings import Settings

_LAST_COLUMNS = ["log_evidence", "ppp", "flags"]


class CatalogueFit(NamedTuple):
    """What :func:`fit_catalogue` did."""

    #: The path of ``summary.csv``.
    summary: Path
    #: The number of objects that have a posterior.
    fitted: int
    #: From the row of each other object, counted from 0, to the reason.
    failed: dict[int, str]


def result_path(out: storage.PathLike, row: int, name: str) -> Path:
    """Where :func:`fit_catalogue` keeps the posterior of a row, counted from 0."""
    return Path(out, "results", f"{row:06d}_{re.sub(r'[^A-Za-z0-9+-]+', '_', name)[:60]}.npz")


def _fit(task: tuple[int, Observation], **choices: Any) -> FitResult | str:
    try:
        return fit_with(task[1], **choices)
    except (ValueError, ArithmeticError) as error:
        return str(error)


def _digest(catalogue: Sequence[Observation]) -> str:
    digest = hashlib.sha256()
    for seen in catalogue:
        digest.update(repr((seen.name, seen.lines, seen.to_luminosity)).encode())
        digest.update(seen.flux.tobytes() + seen.error.tobytes() + seen.upper_limit.tobytes())
    return digest.hexdigest()[:12]


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """A record's header in the current format. Earlier versions left some settings unsaid."""
    if header.get("version") == 1:
        ties = dict.fromkeys(NAMES[LOGNO:], describe(Tied(0.0))) if header["model"] == "loc" else {}
        header = header | {"version": 2, "telluric": 0.0, "priors": ties | header["priors"]}
    if header.get("version") == 2:
        header = header | {"version": 3, "uv_sensitive": True}
    return header


def _require_same(out: Path, stored: dict[str, Any], header: dict[str, Any]) -> None:
    if changed := [
        f"{key} was {stored.get(key)}, and is now {value}" for key, value in header.items() if stored.get(key) != value
    ]:
        raise ValueError(f"{out} holds another fit ({'; '.join(changed)}). Choose a new folder.")


def _entries(record: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The place and content of each whole line from here on. What a kill left half written is cut off."""
    place = record.tell()
    while (line := record.readline()).endswith(b"\n"):
        yield place, json.loads(line)
        place += len(line)
    record.truncate(place)


def _write_summary(path: Path, record: IO[bytes], places: Array, columns: list[str]) -> dict[int, str]:
    failed = {}
    with storage.replacing(path) as partial_path, partial_path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [name for name in columns if name not in _LAST_COLUMNS] + _LAST_COLUMNS)
        writer.writeheader()
        for row in np.flatnonzero(places).tolist():
            record.seek(places[row])
            cells = json.loads(record.readline())["cells"]
            if "ppp" not in cells:
                failed[row] = cells["flags"].removeprefix("failed: ")
            writer.writerow(
                {key: as_text(value) if isinstance(value, str) else round(value, 4) for key, value in cells.items()}
            )
    return failed


def fit_catalogue(
    catalogue: Sequence[Observation],
    out: storage.PathLike,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    keep_samples: bool = True,
    progress: bool = True,
    emulator: Emulator | None = None,
    **options: Any,
) -> CatalogueFit:
    """Fit every object, and write ``out/summary.csv``. Run it again to resume.

    The work goes to ``jobs`` processes (by default one per core), to the Dask cluster at ``scheduler``, or to an
    ``executor`` of your own. The options are those of :func:`cue.fit`.
    """
    out, settings = Path(out), Settings.of(**options)
    weights = Model(["Hbeta"], settings, emulator).emulator.digest  # a mistake in the options shows here, once
    header = {"version": storage.FORMATS["catalogue fit"], "table": _digest(catalogue), "weights": weights}
    header = json.loads(json.dumps(header | settings.record() | {"keep_samples": keep_samples}))
    path = out / "fits.jsonl"
    if not path.exists():
        if (out / "summary.csv").exists() or (out / "results").exists():
            raise FileExistsError(
                f"{out} holds a summary.csv or results that are not of this fit. Choose a new folder."
            )
        with storage.replacing(path) as partial_path:
            partial_path.write_text(json.dumps(header) + "\n")

    shared = members_needed(catalogue, settings) if settings.sampler == "bank" else ()
    fit = partial(_fit, settings=settings, emulator=emulator, shared=shared)
    places, columns = np.zeros(len(catalogue), int), {"object": None}
    with sole_writer(out), path.open("r+b") as record:
        _require_same(out, _migrated(json.loads(record.readline())), header)
        for place, entry in _entries(record):
            places[entry["row"]] = place
            columns |= dict.fromkeys(entry["cells"])
        missing = np.flatnonzero(places == 0)
        workers = jobs if scheduler else min(count_cores() if jobs is None else jobs, max(len(missing), 1))
        pool = nullcontext((executor, jobs or count_cores())) if executor else open_executor(workers, scheduler)
        bar = tqdm(
            total=len(catalogue),
            initial=len(catalogue) - len(missing),
            unit="object",
            smoothing=0,
            disable=not progress,
        )
        try:
            with pool as (running, width), bar:
                tasks = ((int(row), catalogue[int(row)]) for row in missing)
                for (row, seen), result in as_finished(running, fit, tasks, 2 * width):
                    if isinstance(result, FitResult) and keep_samples:
                        result.save(result_path(out, row, seen.name), overwrite=True)
                    cells = (
                        result.row()
                        if isinstance(result, FitResult)
                        else {"object": seen.name, "flags": f"failed: {result}"}
                    )
                    place = record.seek(0, 2)
                    record.write(json.dumps({"row": row, "cells": cells}).encode() + b"\n")
                    record.flush()
                    columns |= dict.fromkeys(cells)
                    places[row] = place
                    bar.update()
        finally:
            failed = _write_summary(out / "summary.csv", record, places, _in_order(columns))
    return CatalogueFit(out / "summary.csv", len(catalogue) - len(failed), failed)


def _in_order(columns: dict[str, None]) -> list[str]:
    """The columns that only some objects have go last, sorted, so that the order of finishing does not matter."""
    return sorted(columns, key=lambda name: name if re.match("log_scale_|log_q", name) else "")
