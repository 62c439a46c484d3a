"""The archive of Cloudy runs: a folder of append-only shards, at about 2 kB per run.

``data/README.md`` describes the format. A finished run is written at once to ``pending/``, as a shard of one;
:func:`seal` gathers those into a shard that never changes again.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from .. import storage
from ..lines import HBETA, LABELS
from ..parameters import PACKAGE_DATA, Array

#: Vacuum Angstrom. Between these cells of Cloudy's mesh the continuum is a straight line in log-log.
WAVE = np.loadtxt(PACKAGE_DATA / "continuum_nodes.txt")
POWER_LAW = "power law"

_LINE_FLOOR, _LINE_STEP = -16.0, 3e-4  # dex, relative to H-beta; code 0 is a line that Cloudy gives as zero
_CONTINUUM_LEVEL, _CONTINUUM_STEP = -14.0, 2e-4  # dex, relative to H-beta, per Hz
_SHAPES = {"log_lines": (len(LABELS),), "log_continuum": WAVE.shape, "te": (3,), "enclosed": (4, len(LABELS))}


@dataclass(frozen=True)
class Runs:
    """Cloudy runs of one deck, with a leading axis of runs. Index it like an array to select some."""

    split: Array
    row: Array
    #: ``(n, 12)``. For a tabulated spectrum, the first seven are its power-law fit.
    theta: Array
    #: ``power law``, or the name of a tabulated spectrum.
    source: Array
    #: ``ok``, or why the run is of no use; then the quantities below mean nothing.
    status: Array
    seconds: Array
    #: ``(n, n_lines)``: log10 erg/s.
    log_lines: Array
    #: ``(n, n_wave)``: log10 erg/s/Hz at :data:`WAVE`.
    log_continuum: Array
    #: ``(n, 3)``: K, of H+, O+ and O++.
    te: Array
    #: ``(n, 4, n_lines)``: the share of each line inside the radii that enclose 20 to 80% of H-beta.
    enclosed: Array
    #: cm.
    thickness: Array

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Any) -> Runs:
        return Runs(**{name: values[which] for name, values in vars(self).items()})

    @property
    def keys(self) -> list[tuple[str, int]]:
        """``(split, row)`` of each run. Runs of two decks with one key share their parameters."""
        return list(zip(self.split.tolist(), self.row.tolist(), strict=True))

    def usable(self, *splits: str) -> Runs:
        """The runs of these splits that succeeded."""
        return self[np.isin(self.split, splits) & (self.status == "ok")]

    def with_twins(self, other: Runs) -> tuple[Runs, Runs]:
        """Of one split: the runs whose rows the other deck has too, and those runs of the other deck."""
        _, mine, theirs = np.intersect1d(self.row, other.row, return_indices=True)
        if not np.array_equal(self.theta[mine], other.theta[theirs]):
            raise ValueError("Runs of the two decks have the same row, but not the same parameters.")
        return self[mine], other[theirs]

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any]]) -> Runs:
        """Gather what :func:`cue.training.cloudy.run` returned, each with its split, row, theta and source."""
        blank = {name: np.zeros(shape) for name, shape in _SHAPES.items()} | {"wave": WAVE, "thickness": 0.0}
        full: list[dict[str, Any]] = [blank | dict(record) for record in records]
        for record in full:
            record["log_continuum"] = np.interp(np.log(WAVE), np.log(record["wave"]), record["log_continuum"])
        return cls(**{field.name: np.array([record[field.name] for record in full]) for field in fields(cls)})

    @classmethod
    def join(cls, parts: Sequence[Runs]) -> Runs:
        """All of these runs in the order of their keys, each key once."""
        runs = cls(**{f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)})
        return runs[np.unique(np.rec.fromarrays([runs.split, runs.row]), return_index=True)[1]]


def _encode(runs: Runs) -> dict[str, Array]:
    """Quantise the large arrays, with the runs on the last axis, which compresses best."""
    log_hbeta = runs.log_lines[:, HBETA, None].astype(np.float32)
    lines = np.clip(np.round((runs.log_lines - log_hbeta - _LINE_FLOOR) / _LINE_STEP), 1, 2**16 - 1)
    continuum = np.clip(runs.log_continuum - log_hbeta - _CONTINUUM_LEVEL, -12, 6)
    steps = np.diff(np.round(continuum / _CONTINUUM_STEP), prepend=0)
    return vars(runs) | {
        "log_hbeta": log_hbeta[:, 0],
        "log_lines": np.where(np.isfinite(runs.log_lines), lines, 0).astype(np.uint16).T.copy(),
        "log_continuum": np.clip(steps, -(2**15), 2**15 - 1).astype(np.int16).T.copy(),
        "enclosed": np.round(255 * np.clip(runs.enclosed, 0, 1)).astype(np.uint8).T.copy(),
        **{name: getattr(runs, name).astype(np.float32) for name in ("te", "thickness", "seconds")},
        "wave": WAVE,
        "line_names": np.array(LABELS),
    }


def read_shard(path: Path) -> tuple[dict[str, str], Runs]:
    """The set-up that made a shard, and its runs."""
    setup, arrays = storage.load(path, "runs")
    if tuple(arrays.pop("line_names")) != LABELS or not np.array_equal(arrays.pop("wave"), WAVE):
        raise ValueError(f"{path} has other lines or continuum wavelengths than this package.")
    log_hbeta, codes = arrays.pop("log_hbeta")[:, None].astype(float), arrays["log_lines"].T
    arrays["log_lines"] = np.where(codes > 0, log_hbeta + _LINE_FLOOR + _LINE_STEP * codes, -np.inf)
    arrays["log_lines"][:, HBETA] = log_hbeta[:, 0]
    steps = arrays["log_continuum"].T.cumsum(1, dtype=float)
    arrays["log_continuum"] = log_hbeta + _CONTINUUM_LEVEL + _CONTINUUM_STEP * steps
    arrays["enclosed"] = arrays["enclosed"].T / np.float32(255)
    return setup, Runs(**arrays)


def write_shard(folder: Path, setup: Mapping[str, str], runs: Runs) -> Path:
    """Add a shard, named by its deck and its runs, so that two machines' shards never collide."""
    digest = hashlib.sha256(repr((sorted(setup.items()), runs.keys)).encode()).hexdigest()[:10]
    path = folder / f"{setup['deck']}-{digest}.npz"
    if not path.exists():
        storage.save(path, "runs", setup, _encode(runs))
    return path


def _read_all(paths: Sequence[Path]) -> tuple[dict[str, str], Runs]:
    setups, parts = zip(*map(read_shard, paths), strict=True)
    for path, setup in zip(paths, setups, strict=True):
        require_same(setups[0], setup, f"{paths[0]} and {path}")
    return setups[0], Runs.join(parts)


def require_same(first: Mapping[str, str], second: Mapping[str, str], what: str) -> None:
    """Refuse to mix runs of different Cloudy versions, decks or atomic data."""
    differences = [f"{key} {first[key]} and {second[key]}" for key in first if first[key] != second[key]]
    if differences:
        raise ValueError(f"{what} come from different set-ups ({'; '.join(differences)}). Keep each in its own folder.")


def shards(folder: storage.PathLike, deck: str) -> list[Path]:
    """The files that hold a deck's runs, sealed or pending."""
    return [*sorted(Path(folder).glob(f"{deck}-*.npz")), *sorted(Path(folder).glob(f"pending/{deck}-*.npz"))]


def read(folder: storage.PathLike, deck: str) -> tuple[dict[str, str], Runs]:
    """The set-up and all the runs of one deck, failed ones too."""
    paths = shards(folder, deck)
    if not paths:
        raise ValueError(f"{folder} holds no runs of the {deck} deck. Make some with `cue campaign`.")
    return _read_all(paths)


def seal(folder: Path) -> None:
    """Gather each deck's pending runs into one shard."""
    pending = defaultdict(list)
    for path in sorted(folder.glob("pending/*.npz")):
        pending[path.name.partition("-")[0]].append(path)
    for paths in pending.values():
        write_shard(folder, *_read_all(paths))
        for path in paths:
            path.unlink()
