"""Sequential Monte Carlo with likelihood tempering (Del Moral et al. 2006), for a standard normal prior.

Particles move by Crank-Nicolson steps that leave a mixture of Student's t distributions unchanged (after Grumitt
et al. 2024), so coordinates that the data do not constrain cost nothing. Each half of the particles uses a
mixture fitted to the other half; fitting it to the particles that it moves would bias the evidence upward.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..parameters import Array

LogLikelihood = Callable[[Array], Array]

_COMPONENTS, _FREEDOM = 8, 12
_KEPT_SHARE = 0.5  # of the particles that stay effective from one temperature to the next
_SWEEPS, _MAX_ROUNDS, _MAX_STAGES = 4, 10, 200  # a round is a fit of the mixtures and so many sweeps
_MEMORY = 0.35  # particles move until their correlation with where they started falls to this
_MAX_COLLECTED = 24  # rounds at the posterior itself
_SHRINK, _EVEN = 5, 0.02  # pull each component toward the common shape, and toward an equal weight
_ACCEPTANCE = 0.2
#: Most steps have the adapted size. Fresh draws carry particles between modes, and short steps free those that the
#: mixture has missed. The shares are cumulative.
_KINDS, _SHARES_OF_KINDS = np.array([1, np.inf, 0.15]), np.array([0.7, 0.9])
_NOISE = 6  # times the scatter of the log of a variance, within which it is drawn toward the prior's
_GENERATIONS = 5  # particles with one ancestor this far back count as relatives


class Posterior(NamedTuple):
    """What a sampler returns."""

    #: ``(n, ndim)``, equally weighted.
    coordinates: Array
    log_evidence: float
    log_evidence_error: float
    effective_samples: float
    calls: int


class Start(NamedTuple):
    """Weighted points that follow the prior times a power of the likelihood."""

    points: Array
    logs: Array
    weights: Array
    power: float
    #: Of the likelihood to that power.
    log_evidence: float
    variance: float


def particles(samples: int, effort: int = 1) -> int:
    """How many particles give so many effective samples, times ``effort`` for a hard posterior."""
    return min(effort * min(max(3 * samples // 2, 400), 3000 + samples // 10), 20000)


def resample(weights: Array, n: int, rng: np.random.Generator) -> Array:
    """Draw ``n`` indices systematically, which keeps relatives side by side."""
    return np.searchsorted(weights.cumsum()[:-1] / weights.sum(), (np.arange(n) + rng.random()) / n)


class _Mixture:
    """Student's t distributions that follow the particles, by one step of expectation-maximisation at a time."""

    def __init__(self, points: Array) -> None:
        n, self.ndim = points.shape
        seeds = points[: max(1, min(_COMPONENTS, n // (3 * self.ndim)))]
        self._update(points, np.eye(len(seeds))[:, (points @ seeds.T).argmax(1)])

    def _update(self, points: Array, belongs: Array) -> None:
        points, belongs = points.astype(np.float32), belongs.astype(np.float32)  # twice as fast
        counts = belongs.sum(1) + 1e-9
        self.means = (belongs @ points / counts[:, None])[:, None]
        gaps = points - self.means
        scatter = ((gaps * belongs[..., None]).swapaxes(1, 2) @ gaps).astype(float)
        shrunk = (scatter + _SHRINK * scatter.sum(0) / counts.sum()) / (counts + _SHRINK)[:, None, None]
        variances, axes = np.linalg.eigh(shrunk * (1 + 1e-5 * np.eye(self.ndim)) + 1e-12 * np.eye(self.ndim))
        logs, noise = np.log(variances), _NOISE * np.sqrt(self.ndim / (counts + _SHRINK))[:, None]
        widths = np.exp(0.5 * logs * (1 - np.exp(-((logs / noise) ** 2))))[:, None]
        self.roots, self.whiten = (axes * widths).swapaxes(1, 2).astype(np.float32), (axes / widths).astype(np.float32)
        self.shares = counts + len(points) * _EVEN
        self.levels = np.log(self.shares)[:, None] - np.log(widths).sum(2)

    def follow(self, points: Array, rng: np.random.Generator) -> None:
        belongs = self._measure(points)[2]
        counts = belongs.sum(1)
        least, most = counts.argmin(), rng.choice(len(counts), p=counts / counts.sum())
        if least != most and counts[least] < 1.5 * self.ndim:  # replace it by half of another
            side = points[:, (axis := rng.integers(self.ndim))] > self.means[most, 0, axis]
            belongs[least], belongs[most] = belongs[most] * side, belongs[most] * ~side
        self._update(points, belongs)

    def _measure(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """By component: whitened points, their squared radii and their membership. Then the log density."""
        white = (points.astype(np.float32) - self.means) @ self.whiten
        radii = np.einsum("knd,knd->kn", white, white)
        logs = self.levels - (_FREEDOM + self.ndim) / 2 * np.log(1 + radii / _FREEDOM)
        peak = logs.max(0)
        density = np.exp(logs - peak)
        total = density.sum(0)
        return white, radii, density / total, peak + np.log(total)

    def propose(self, points: Array, sizes: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """New points, and the logarithm of the Hastings ratio. A step of infinite size is a fresh draw."""
        n, leaps, step = len(points), np.isinf(sizes), np.minimum(sizes, 1)[:, None]
        white, radii, belongs, before = self._measure(points)
        belongs[:, leaps] = self.shares[:, None] / self.shares.sum()
        own = (belongs.cumsum(0)[:-1] < rng.random(n)).sum(0), np.arange(n)
        spread = np.sqrt((_FREEDOM + radii[own] * ~leaps) / rng.chisquare(_FREEDOM + self.ndim * ~leaps))[:, None]
        moved = np.sqrt(1 - step**2) * white[own] + step * spread * rng.standard_normal(points.shape)
        proposed = (moved.astype(np.float32) @ self.roots)[own] + self.means[own[0], 0].astype(float)
        return proposed, before - self._measure(proposed)[3]


class _Population:
    def __init__(self, log_likelihood: LogLikelihood, points: Array, logs: Array, rng: np.random.Generator) -> None:
        self.log_likelihood, self.points, self.logs, self.rng = log_likelihood, points, logs, rng
        self.calls, self.size = len(points), 0.5
        self.halves = slice(0, len(points) // 2), slice(len(points) // 2, None)
        self.mixtures = [_Mixture(rng.permutation(points[other])) for other in self.halves[::-1]]
        self.past: deque[Array] = deque(maxlen=2)

    def resample(self, weights: Array) -> Array:
        """Relatives stay in one half. Returns the parents."""
        parents = resample(weights, len(weights), self.rng)
        self.points, self.logs = self.points[parents], self.logs[parents]
        self.past.clear()
        return parents

    def part_relatives(self) -> None:
        """Share each family between the halves, so that the mixtures find one that is alone in a tail, and free it."""
        self.halves = slice(0, None, 2), slice(1, None, 2)

    def move(self, power: float) -> None:
        """One round of Metropolis steps, for the prior times this power of the likelihood."""
        n, rng = len(self.points), self.rng
        self.past.append(self.points)
        for mixture, other in zip(self.mixtures, self.halves[::-1], strict=True):
            mixture.follow(np.vstack([points[other] for points in self.past]), rng)
        for _ in range(_SWEEPS):
            kinds = _KINDS[np.searchsorted(_SHARES_OF_KINDS, rng.random(n))]
            sizes = kinds * self.size * np.exp(0.5 * rng.standard_normal(n))
            proposed, ratio = np.empty_like(self.points), np.empty(n)
            for mixture, half in zip(self.mixtures, self.halves, strict=True):
                proposed[half], ratio[half] = mixture.propose(self.points[half], sizes[half], rng)
            logs = self.log_likelihood(proposed)
            ratio += power * (logs - self.logs) + 0.5 * (self.points**2 - proposed**2).sum(1)
            accepted = -rng.standard_exponential(n) < ratio
            self.points = np.where(accepted[:, None], proposed, self.points)
            self.logs = np.where(accepted, logs, self.logs)
            self.size = min(2.0, self.size * np.exp(accepted[kinds == 1].mean() - _ACCEPTANCE))
            self.calls += n

    def decorrelate(self, power: float) -> None:
        start = self.points - self.points.mean(0)
        for _ in range(_MAX_ROUNDS):
            self.move(power)
            now = self.points - self.points.mean(0)
            if np.mean((start * now).mean(0) / (start.std(0) * now.std(0) + 1e-300)) < _MEMORY:
                break


def _next_step(logs: Array, remaining: float) -> float:
    """The largest rise in the likelihood's power, of a fine ladder, that keeps enough particles effective."""
    steps = remaining * np.geomspace(1, 1e-12, 160)
    low, high = 0, len(steps) - 1
    while low < high:
        weights = np.exp(steps[middle := (low + high) // 2] * (logs - logs.max()))
        enough = weights.sum() ** 2 >= _KEPT_SHARE * len(logs) * (weights @ weights)
        low, high = (low, middle) if enough else (middle + 1, high)
    return float(steps[low])


def _effective(draws: Array, families: Array) -> float:
    """The effective size of draws ``(rounds, n, ndim)`` over all coordinates, with relatives counted as one."""
    gaps = (draws - draws.mean((0, 1))) / (draws.std((0, 1)) + 1e-300)
    sums = np.add.reduceat(gaps.mean(0), np.flatnonzero(np.diff(families, prepend=-1)))
    return float(min(len(families) ** 2 / ((sums**2).sum(0).mean() + 1e-300), len(sums) * len(draws) * 4))


def sample(
    log_likelihood: LogLikelihood,
    ndim: int,
    samples: int,
    rng: np.random.Generator,
    start: Start | None = None,
    effort: int = 1,
) -> Posterior:
    """Draw at least ``samples`` effective samples, unless the posterior is too hard, and estimate the evidence."""
    n = particles(samples, effort)
    parents: deque[Array] = deque(maxlen=_GENERATIONS)
    if start is None:
        points = rng.standard_normal((n, ndim))
        population = _Population(log_likelihood, points, log_likelihood(points), rng)
        remaining, log_evidence, variance = 1.0, 0.0, 0.0
    else:
        parents.append(resample(start.weights, n, rng))
        population = _Population(log_likelihood, start.points[parents[0]], start.logs[parents[0]], rng)
        remaining, log_evidence, variance = 1 - start.power, start.log_evidence, start.variance
        population.move(start.power)
    for _ in range(_MAX_STAGES):
        if remaining == 0:
            break
        step, peak = _next_step(population.logs, remaining), population.logs.max()
        weights = np.exp(step * (population.logs - peak))
        log_evidence += step * peak + np.log(weights.mean())
        families = np.flatnonzero(np.diff(parents[-1], prepend=-1)) if parents else np.arange(n)
        variance += (np.add.reduceat(weights / weights.mean() - 1, families) ** 2).sum() / n**2
        parents.append(population.resample(weights))
        remaining -= step
        population.decorrelate(1 - remaining)

    ancestors = np.arange(n)
    for generation in reversed(parents):
        ancestors = generation[ancestors]
    rounds, draws, effective = [population.points], population.points[None], 0.0
    snapshots = max(2, 3 * samples // n)
    while remaining == 0 and effective < samples and len(rounds) < _MAX_COLLECTED * snapshots // 2:
        population.move(1.0)
        rounds.append(population.points)
        draws = np.array(rounds[:: -(1 + (len(rounds) - 1) // snapshots)])
        effective = _effective(draws, ancestors)
        population.part_relatives()  # the evidence is settled, and relatives have moved apart
    return Posterior(
        draws.reshape(-1, ndim), float(log_evidence), float(np.sqrt(variance)), effective, population.calls
    )
