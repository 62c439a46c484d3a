"""From the fast deck to the paper deck: Gaussian processes on the runs that were made with both."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from ..features import physical_features
from ..lines import LINES
from ..parameters import Array, log_qion
from ..weights import CONTINUUM_OUTPUTS, LINE_OUTPUTS, TE_OUTPUTS
from .archive import Runs
from .targets import Targets

_COMPONENTS = 12
_START_RELEVANCE, _START_NOISE, _PRIOR_WIDTH = -5.0, -6.0, 2.0  # natural logarithms


def _matern(first: Array, second: Array) -> tuple[Array, Array]:
    """The kernel between two sets of points, and its derivative by their squared distance."""
    distance = np.sqrt(3) * cdist(first, second)
    decay = np.exp(-distance)
    return 1 + (1 + distance) * decay, -1.5 * decay


class _Process:
    """One kernel for several outputs, with each input's relevance at its most probable value."""

    def __init__(self, inputs: Array, differences: Array) -> None:
        n, m = differences.shape
        start = np.append(np.full(inputs.shape[1], _START_RELEVANCE), _START_NOISE)

        def factor(logs: Array) -> tuple[Array, float, Array]:
            """The covariance's inverse and log determinant, and the kernel's derivative."""
            points = inputs * np.exp(logs[:-1] / 2)
            kernel, fall = _matern(points, points)
            root = cho_factor(kernel + (np.exp(logs[-1]) + 1e-9) * np.eye(n))
            return cho_solve(root, np.eye(n)), 2 * np.log(root[0].diagonal()).sum(), fall

        def cost(logs: Array) -> tuple[float, Array]:
            inverse, log_determinant, fall = factor(logs)
            solved = inverse @ differences
            variance = (solved * differences).mean(0) + 1e-20
            slope = inverse - (solved / variance) @ solved.T / m
            by_distance = slope * fall
            by_input = 2 * (by_distance.sum(1) @ inputs**2 - (inputs * (by_distance @ inputs)).sum(0))
            pull = (logs - start) / _PRIOR_WIDTH
            value = n * np.log(variance).mean() + log_determinant + pull @ pull
            return value, np.append(by_input, slope.trace()) * np.exp(logs) + 2 * pull / _PRIOR_WIDTH

        logs = minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
        inverse = factor(logs)[0]
        self.stretch = np.exp(logs[:-1] / 2)
        self.points, self.solved = inputs * self.stretch, inverse @ differences
        self.left_out = self.solved / inverse.diagonal()[:, None]

    def __call__(self, inputs: Array) -> Array:
        return _matern(inputs * self.stretch, self.points)[0] @ self.solved


class Correction:
    """Predicts paper-deck targets from the features and the fast deck's targets, ion by ion."""

    def __init__(self, features: Array, fast: Array, paper: Array) -> None:
        lines = fast[:, : CONTINUUM_OUTPUTS.start]
        self.axes = np.linalg.svd((lines - lines.mean(0)) / lines.std(0))[2][:_COMPONENTS].T / lines.std(0)[:, None]
        described = self._describe(features, fast)
        self.centre, self.spread = described.mean(0), described.std(0) + 1e-9
        differences = paper - fast
        self.typical = np.median(differences, axis=0)
        labels = [f"{line.species} {line.resonant}" for line in LINES] + ["structure"] * 4 + ["continuum"] * 2
        labels += ["continuum detail"] * (fast.shape[1] - len(labels))
        self.groups = [np.array(labels) == label for label in dict.fromkeys(labels)]
        inputs = (described - self.centre) / self.spread
        self.processes = [_Process(inputs, (differences - self.typical)[:, group]) for group in self.groups]
        #: ``(n_pairs, n_outputs)``: what the correction misses when that pair is left out.
        self.left_out = np.empty_like(fast)
        for group, process in zip(self.groups, self.processes, strict=True):
            self.left_out[:, group] = process.left_out

    def _describe(self, features: Array, fast: Array) -> Array:
        return np.hstack([features, fast[:, : CONTINUUM_OUTPUTS.start] @ self.axes, fast[:, TE_OUTPUTS]])

    def __call__(self, features: Array, fast: Array) -> Array:
        inputs = (self._describe(features, fast) - self.centre) / self.spread
        paper = fast + self.typical
        for group, process in zip(self.groups, self.processes, strict=True):
            paper[:, group] += process(inputs)
        return paper


def line_corrector(fast: Runs, paper: Runs) -> Callable[[Runs], Array]:
    """Learn from the pairs among these runs the lines ``(n, n_lines)``, in erg/s, of other fast runs' paper twins."""
    (paper, twins), features = paper.with_twins(fast), physical_features()
    with threadpool_limits(1):  # small matrices, on which threads only wait for each other
        targets = Targets.for_runs(twins, paper)
        correction = Correction(features(paper.theta), targets.of(twins), targets.of(paper))

    def corrected(runs: Runs) -> Array:
        logs = correction(features(runs.theta), targets.of(runs)) + runs.theta @ targets.trend
        return 10 ** (logs[:, LINE_OUTPUTS] + log_qion(runs.theta)[:, None])

    return corrected
