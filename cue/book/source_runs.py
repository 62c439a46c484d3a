"""Cloudy runs on true spectra, for the tests of Li et al. (2024). They have an archive of their own."""

import zlib
from collections.abc import Sequence

import numpy as np

from ..ionizing import fit_power_law, power_law
from ..parallel import open_executor
from ..parameters import EDGES, N_SHAPE, PAPER_RANGE, Array
from ..training import archive, cloudy
from ..training.archive import Runs
from ..training.campaign import Job, run_campaign
from . import RUNS, MissingInputError, populations
from .populations import Source

FOLDER = RUNS / "sources"
MOCK_SOURCES = ("ssp", "post_agb", "agn")
#: Every so many single bursts get a third run: the power law, with the true light beyond 912 Å.
UV_STEP = 4

Case = tuple[Source, Array]  # and the five parameters of its gas


def _rng(split: str, row: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(split.encode()), row])


def _random_gas(rng: np.random.Generator) -> Array:
    return rng.uniform(PAPER_RANGE[0, N_SHAPE:], PAPER_RANGE[1, N_SHAPE:])


def _own_gas(source: Source) -> Case:
    """The gas of the paper's Fig. 2, at the metallicity of the stars."""
    return source, np.clip([-2.5, 2, source.logz, 0, 0], *PAPER_RANGE[:, N_SHAPE:])


def ssp_cases(count: int) -> list[Case]:
    """Single bursts, every 0.1 dex in age, at seven metallicities of MIST and of Padova, and both of BPASS."""
    chosen = []
    for name in ("mist", "padova", "bpass"):
        known = populations.metallicities(name)
        kept = known[np.abs(known[:, None] - [-2, -1.5, -1, -0.5, -0.25, 0, 0.25]).argmin(0)]
        chosen += [s for s in populations.bursts(name) if s.logz in kept and round(100 * s.log_age) % 10 == 0]
    return [_own_gas(chosen[i]) for i in _rng("ssp", 0).permutation(len(chosen))[:count]]


def csp_cases(count: int) -> list[Case]:
    """Random star-formation histories in random gas."""
    generators = (_rng("csp", row) for row in range(count))
    return [(populations.random_composite(rng), _random_gas(rng)) for rng in generators]


def mock_cases(kind: str, count: int) -> list[Case]:
    """Random sources in random gas. The first SSP is that of the paper's Fig. 10: 2.2 Myr, with log Z of -1.2."""
    generators = (_rng(kind, row) for row in range(count))
    cases = [(populations.random_source(kind, rng), _random_gas(rng)) for rng in generators]
    if kind == "ssp":
        cases[0] = _own_gas(min(populations.bursts("mist"), key=lambda s: np.hypot(s.log_age - 6.34, s.logz + 1.2)))
    return cases


def binary_cases() -> list[Case]:
    """BPASS and Padova at Z = 0.002, forming ten solar masses a year throughout."""
    rates = np.full(len(populations.HISTORY) - 1, 10.0)
    names = ("bpass", "fsps_padova_basel")
    return [_own_gas(populations.composite(name, populations.metallicities(name)[0], rates)) for name in names]


def fitted(source: Source) -> tuple[Array, Array]:
    """The shape that the emulator would be given, and log Q(H)."""
    fit = fit_power_law(source.wave, source.lnu, warn=False)
    return fit.clipped(), fit.log_qion


def _with_true_uv(source: Source) -> tuple[Array, Array]:
    shape, log_qion = fitted(source)
    blue = np.sort([*np.geomspace(1, EDGES[-1], 200), *np.outer(EDGES[1:-1], [1 - 1e-4, 1 + 1e-4]).ravel()])
    red = source.wave > EDGES[-1]
    return np.append(blue, source.wave[red]), np.append(power_law(shape, blue, log_qion), source.lnu[red])


def jobs(split: str, cases: Sequence[Case], light: str = "true", deck: str = "fast") -> list[Job]:
    """A job per case, lit by the ``true`` spectrum, by its ``fit``, or by the fit with the true ``uv``."""
    found = []
    for row, (source, gas) in list(enumerate(cases))[:: UV_STEP if light == "uv" else 1]:
        job = Job(deck, f"{split}, {light}", row, np.append(fitted(source)[0], gas).round(4))
        spectrum = _with_true_uv(source) if light == "uv" else (source.wave, source.lnu)
        found.append(job if light == "fit" else job._replace(source=source.name, spectrum=spectrum))
    return found


def runs_of(wanted: Sequence[Job]) -> Runs:
    """The runs of jobs of one deck and split that succeeded. Cloudy makes those that the archive lacks."""

    def archived() -> Runs:
        runs = archive.read(FOLDER, wanted[0].deck)[1]
        return runs[(runs.split == wanted[0].split) & np.isin(runs.row, [job.row for job in wanted])]

    if not archive.shards(FOLDER, wanted[0].deck) or len(archived()) < len(wanted):
        try:
            cloudy.executable()
        except cloudy.CloudyError as error:
            raise MissingInputError(f"{FOLDER} lacks some of the {len(wanted)} runs. {error}") from None
        with open_executor() as (executor, workers):
            run_campaign(FOLDER, wanted, executor, workers)
    runs = archived()
    if not np.allclose(runs.theta, [job.theta for job in wanted], atol=2e-4):
        raise ValueError(f"The runs {wanted[0].split!r} in {FOLDER} were made for other spectra or other gas.")
    return runs.usable(wanted[0].split)
