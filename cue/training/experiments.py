"""What more runs and each idea buy: small networks, trained on fast runs and scored on the validation rows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from ..features import physical_features
from ..parallel import count_cores
from ..parameters import PAPER_RANGE, Array, within
from ..weights import LINE_OUTPUTS
from .accuracy import MEASURED_LINES, strengths
from .archive import Runs
from .correction import Correction
from .design import is_hard, is_validation
from .networks import Regressor
from .targets import Targets


def _scored(runs: Runs) -> Array:
    """``(n, n_lines)``: the lines that :func:`cue.training.accuracy.score` counts, inside the paper's range."""
    return within(runs.theta, PAPER_RANGE).all(1, keepdims=True) & (strengths(runs) > 1e-3) & MEASURED_LINES


def _error(missed: Array, scored: Array) -> Array:
    """The median and the 90th percentile, in percent, from differences of targets."""
    return 100 * np.percentile(np.abs(10 ** missed[:, LINE_OUTPUTS][scored] - 1), [50, 90])


class Bench:
    """Networks of three layers of 128. An error is the median and the 90th percentile, in percent."""

    def __init__(self, runs: Runs, steps: int, seed: int) -> None:
        self.runs, self.steps, self.seed = runs, steps, seed
        self.pool = np.flatnonzero(~is_validation(runs.row))
        self.targets = Targets.for_runs(runs[self.pool])
        self.values, self.inputs = self.targets.of(runs), physical_features()(runs.theta)
        self._scored = is_validation(runs.row)[:, None] & _scored(runs)
        self.hard = is_hard(runs.theta)

    def predict(self, rows: Array, members: int = 1, raw: bool = False, weighted: bool = True) -> Array:
        """``(members, n_runs, n_outputs)``: what networks trained on these rows give for all the runs."""
        inputs = self.runs.theta if raw else self.inputs
        weights = self.targets.weights(self.runs.theta, self.values) ** weighted

        def member(rng: np.random.Generator) -> Array:
            regressor = Regressor(inputs[rows], self.values[rows], 128, 3, rng)
            regressor.fit((inputs[rows], self.values[rows], weights[rows]), self.steps, 128, 0.02, 0.05, rng, int)
            return regressor(inputs)

        return np.array([member(rng) for rng in np.random.default_rng(self.seed).spawn(members)])

    def error(self, predicted: Array, clouds: Array | bool = True) -> Array:
        """Of the ensemble's mean, for all the scored clouds or those of a mask."""
        return _error(predicted.mean(0) - self.values, (self._scored.T & clouds).T)

    def sampling(self) -> Array:
        """``(3, 4)``: the errors of all clouds and of those with hard sources, with a quarter of the runs and one more.

        The second quarter is the next in order, or where networks differ, or takes the hard sources first.
        """
        quarter = len(self.pool) // 4
        start, rest = self.pool[:quarter], self.pool[quarter:]
        ensemble = self.predict(start, 3)
        spread = (ensemble.std(0) * self.targets.weights(self.runs.theta, ensemble.mean(0)))[rest, LINE_OUTPUTS].mean(1)
        orders = rest, rest[np.argsort(-spread)], rest[np.argsort(~self.hard[rest], stable=True)]
        trials = [self.predict(np.append(start, order[:quarter]), 2) for order in orders]
        return np.array([[*self.error(trial), *self.error(trial, self.hard)] for trial in trials])


def compare_decks(fast: Runs, paper: Runs) -> dict[str, Array]:
    """How far the pairs' fast runs lie from their paper runs: as they are, shifted, and corrected by the others."""
    paper, twins = paper.with_twins(fast)
    targets = Targets.for_runs(twins, paper)
    cheap, true = targets.of(twins), targets.of(paper)
    with threadpool_limits(1):
        correction = Correction(physical_features()(paper.theta), cheap, true)
    missed = {"raw": cheap - true, "shifted": cheap + correction.typical - true, "corrected": -correction.left_out}
    return {name: _error(values, _scored(paper)) for name, values in missed.items()}


def run_experiments(runs: Runs, shares: Sequence[float], steps: int, seed: int) -> dict[str, Array]:
    """The learning curve at these shares of the runs, the ideas one by one, and the test of sampling."""
    bench = Bench(runs, steps, seed)
    sizes = np.round(len(bench.pool) * np.array(shares)).astype(int)
    jobs: dict[str, Callable[[], Array]] = {
        "sampling": bench.sampling,
        "curve": lambda: np.array([bench.error(bench.predict(bench.pool[:size])) for size in sizes]),
        "raw inputs": lambda: bench.error(bench.predict(bench.pool, raw=True, weighted=False)),
        "physical inputs": lambda: bench.error(bench.predict(bench.pool, weighted=False)),
        "ensemble": lambda: bench.error(bench.predict(bench.pool, 3)),
    }
    with threadpool_limits(1), ThreadPoolExecutor(count_cores()) as pool:
        return dict(zip(jobs, pool.map(lambda job: job(), jobs.values()), strict=True)) | {"sizes": sizes}
