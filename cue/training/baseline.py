"""The architecture of Li et al. (2024, section 4.1), as a baseline.

Incremental PCA compresses the continuum and each of 14 groups of lines. For each, a network of three layers of 256,
with the activation of Alsing et al. (2020), learns the components from the twelve raw parameters.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from sklearn.decomposition import IncrementalPCA

from ..lines import HBETA, LINES, PUBLISHED_LINES
from ..parallel import count_cores
from ..parameters import Array, log_qion
from .archive import Runs
from .design import is_validation
from .networks import keras
from .targets import FLOOR

CONTINUUM_COMPONENTS = 50
_LINE_TOLERANCE = 0.05
#: The paper's learning rates. Its batches of 1,000 and more suit two million runs; these suit some ten thousand.
_STAGES = ((1e-3, 64), (1e-4, 128), (1e-5, 256), (1e-6, 512))
_GROUPS = (
    "H I", "He I", "He II", "C I, C II", "C III, C IV", "N I, N II", "N III", "O I", "O II", "O III",
    "Mg II, Al II, Si II, P II, S II, Cl II, Fe II", "Ne II, Al III, Si III, S III, Cl III, Ar II, Ar III",
    "Ne III, S IV, Ar IV", "Ne IV",
)  # fmt: skip
_MEMBERS = [np.isin([line.species for line in LINES[: len(PUBLISHED_LINES)]], group.split(", ")) for group in _GROUPS]


def logs_per_photon(runs: Runs) -> tuple[Array, Array]:
    """log10 of the published lines, with a floor, and of the continuum, per ionizing photon."""
    lines = np.log10(10 ** runs.log_lines[:, : len(PUBLISHED_LINES)] + FLOOR * 10 ** runs.log_lines[:, HBETA, None])
    return lines - log_qion(runs.theta)[:, None], runs.log_continuum - log_qion(runs.theta)[:, None]


class Compression:
    """The principal components of the continuum and of each group of lines.

    A group keeps the fewest components that give back each of its lines within 5% in 95% of the runs.
    """

    def __init__(self, runs: Runs) -> None:
        lines, continuum = logs_per_photon(runs)
        self.parts = [self._fewest(lines[:, members]) for members in _MEMBERS]
        self.line_components = sum(pca.n_components for pca in self.parts)
        self.parts.append(IncrementalPCA(CONTINUUM_COMPONENTS).fit(continuum))

    @staticmethod
    def _fewest(logs: Array) -> IncrementalPCA:
        for count in range(1, logs.shape[1] + 1):
            pca = IncrementalPCA(count, batch_size=1000).fit(logs)
            error = 10 ** (pca.inverse_transform(pca.transform(logs)) - logs) - 1
            if np.percentile(np.abs(error), 95, axis=0).max() < _LINE_TOLERANCE:
                break
        return pca

    def compress(self, runs: Runs) -> list[Array]:
        """The components of each group, then those of the continuum."""
        lines, continuum = logs_per_photon(runs)
        blocks = [*(lines[:, members] for members in _MEMBERS), continuum]
        return [pca.transform(block) for pca, block in zip(self.parts, blocks, strict=True)]

    def expand(self, components: list[Array]) -> tuple[Array, Array]:
        """The inverse of :meth:`compress`, as :func:`logs_per_photon` gives it."""
        *groups, continuum = (pca.inverse_transform(block) for pca, block in zip(self.parts, components, strict=True))
        lines = np.empty((len(continuum), len(PUBLISHED_LINES)))
        for members, block in zip(_MEMBERS, groups, strict=True):
            lines[:, members] = block
        return lines, continuum


class _Alsing(keras.layers.Layer):
    """``(gamma + sigmoid(beta x) (1 - gamma)) x``, with both parameters learnt for each unit."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.beta = self.add_weight(shape=shape[-1:], initializer="ones")
        self.gamma = self.add_weight(shape=shape[-1:], initializer="zeros")

    def call(self, x: Any) -> Any:
        return (self.gamma + keras.ops.sigmoid(self.beta * x) * (1 - self.gamma)) * x


def _learn(theta: Array, components: Array, held: Array, wanted: Array, epochs: int, seed: int) -> Array:
    """Train one network, and predict for the parameters ``wanted``."""
    rng = np.random.default_rng(seed)
    starts = [keras.initializers.LecunNormal(int(value)) for value in rng.integers(2**31, size=4)]
    hidden = [layer for start in starts[1:] for layer in (keras.layers.Dense(256, kernel_initializer=start), _Alsing())]
    model = keras.Sequential([*hidden, keras.layers.Dense(components.shape[1], kernel_initializer=starts[0])])
    model.compile(keras.optimizers.Adam(), "mse", steps_per_execution=100)
    x, scale = (np.vstack([theta, wanted]) - theta.mean(0)) / theta.std(0), components.std()
    for stage, (rate, batch) in enumerate(_STAGES):
        rows = rng.choice(np.flatnonzero(~held), len(theta) * epochs // 3**stage)
        model.optimizer.learning_rate = rate
        model.fit(x[rows], components[rows] / scale, batch_size=batch, shuffle=False, verbose=0)
    return scale * np.asarray(model(x[len(theta) :]))


def predict_with_baseline(
    fast: Runs, paper: Runs, theta: Array, epochs: int = 100, seed: int = 0
) -> tuple[Array, Array]:
    """Train on the fast runs, and predict :func:`logs_per_photon`, moved by the median difference of the pairs."""
    held = is_validation(fast.row)
    compression = Compression(fast[~held])
    with ThreadPoolExecutor(count_cores()) as pool:
        learnt = list(
            pool.map(lambda part: _learn(fast.theta, part, held, theta, epochs, seed), compression.compress(fast))
        )
    paper, twins = paper.with_twins(fast)
    shifts = [np.median(a - b, axis=0) for a, b in zip(logs_per_photon(paper), logs_per_photon(twins), strict=True)]
    lines, continuum = compression.expand(learnt)
    return lines + shifts[0], continuum + shifts[1]
