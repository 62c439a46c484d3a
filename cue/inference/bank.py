"""One large sample of the prior, predicted once, that serves every object of a catalogue.

For an object, the bank's points are weighted by the likelihood. If enough of them stay effective, they are its
posterior. If not, they are weighted by the highest power of the likelihood that leaves enough, and SMC goes on from
there, with more particles each time that it falls short.
"""

import json
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..emulator import Emulator
from ..parameters import Array
from . import smc
from .likelihood import Likelihood
from .model import Model
from .settings import Settings

_POINTS_PER_SAMPLE, _MAX_NUMBERS = 4096, 2**23  # the second bounds the points times the lines
_CANDIDATES_PER_SAMPLE = 32
_TAIL = 10  # a point's chance to be a candidate falls as this power of its chi-squared
_POWERS = np.geomspace(1, 1e-4, 42)
_EFFORTS = (1, 3, 6, 18, 50)
_BLOCK = 4096


class _Bank:
    def __init__(self, model: Model) -> None:
        self.model, rng = model, np.random.default_rng(model.settings.seed)
        size = min(_POINTS_PER_SAMPLE * model.settings.samples, _MAX_NUMBERS // len(model.members))
        self.coordinates = rng.standard_normal((size, len(model.priors.free)), np.float32)
        self.lots = rng.random(size, np.float32) ** (1 / _TAIL)
        self.members, self.errors = np.zeros((2, size, len(model.members)), np.float32)
        for start in range(0, size, _BLOCK):
            block = slice(start, start + _BLOCK)
            shares = model.priors.shares(self.coordinates[block].astype(float))[0]
            self.members[block], self.errors[block] = model.members_at(model.priors(shares))
        self._shapes = np.ascontiguousarray((self.members / self.members.max(1, keepdims=True)).T)
        self._lines = lru_cache(1)(self._sum)

    def columns(self, model: Model) -> list[int]:
        return [self.model.labels.index(label) for label in model.labels]

    def _sum(self, columns: tuple[int, ...], sums: bytes) -> tuple[Array, Array]:
        lines = np.frombuffer(sums).reshape(len(columns), -1).T.astype(np.float32) @ self._shapes[list(columns)]
        return lines, lines**2

    def candidates(self, likelihood: Likelihood, count: int) -> tuple[Array, Array]:
        """Rows that may fit, and the log of each one's share of the prior.

        This is priority sampling (Duffield et al. 2007), so a poor guess of the fit costs efficiency, and no bias.
        """
        model = likelihood.model
        misfit = likelihood.rough_chi_squared(*self._lines(tuple(self.columns(model)), model.sums.tobytes()))
        misfit += 2 * _TAIL - misfit.min()
        tickets = misfit * self.lots
        cut = np.partition(tickets, count := min(count, len(tickets) // 2))[count]
        rows = np.flatnonzero(tickets < cut)
        return rows, _TAIL * np.log(np.maximum(misfit[rows] / cut, 1), dtype=float) - np.log(len(tickets))


@dataclass(frozen=True)
class _Key:
    lines: tuple[str, ...]
    emulator: Emulator
    record: str
    settings: Settings = field(compare=False)


@lru_cache(1)
def _bank(key: _Key) -> _Bank:
    return _Bank(Model(key.lines, key.settings, key.emulator))


def sample(likelihood: Likelihood, lines: tuple[str, ...], rng: np.random.Generator) -> smc.Posterior:
    """As :func:`cue.inference.smc.sample`, from the bank for these lines. A process builds it once."""
    model, samples = likelihood.model, likelihood.model.settings.samples
    bank = _bank(_Key(lines, model.emulator, json.dumps(model.settings.record()), model.settings))
    rows, log_shares = bank.candidates(likelihood, _CANDIDATES_PER_SAMPLE * smc.particles(samples))
    free = [list(bank.model.priors.free).index(name) for name in model.priors.free]
    others = rng.standard_normal((len(rows), likelihood.ndim - len(free)))
    points = np.hstack([bank.coordinates[rows][:, free], others])
    members, errors = (part[rows][:, bank.columns(model)] for part in (bank.members, bank.errors))
    logs = likelihood(points, (members.astype(float), errors))

    def start_at(power: float) -> smc.Start:
        peak = (log_weights := log_shares + power * logs).max()
        weights = np.exp(log_weights - peak)
        total = weights.sum()
        return smc.Start(points, logs, weights, power, float(peak + np.log(total)), float(weights @ weights / total**2))

    whole = start_at(1.0)
    drawn = smc.resample(whole.weights, 4 * samples, rng)
    effective = float(min(len(drawn) ** 2 / np.sum(np.bincount(drawn) ** 2), 1 / whole.variance))
    posterior = smc.Posterior(points[drawn], whole.log_evidence, whole.variance**0.5, effective, 0)
    calls = len(rows)
    for effort in _EFFORTS:
        if posterior.effective_samples >= samples:
            break
        starts = (start for start in map(start_at, _POWERS) if start.variance * smc.particles(samples, effort) < 2)
        start = next(starts, None) if effort in _EFFORTS[:2] else None  # a fluke of the bank would only recur
        posterior = smc.sample(likelihood, likelihood.ndim, samples, rng, start, effort)
        calls += posterior.calls
    return posterior._replace(calls=calls)
