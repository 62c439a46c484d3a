"""Which clouds to run, and in what order.

A split is ``train`` (the whole trained range), ``test`` (the range of the Cue paper) or ``wide`` (tests in the
range that we add). Even rows fill the box of shapes; odd rows have the shapes of real sources, jittered.
Hard sources are rare among both, and the hardest to learn, so every third of the later training rows has one.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count

import numpy as np
from scipy.stats import qmc

from ..ionizing import photon_rates
from ..parameters import LOGN, LOGU, LOGZ, N_SHAPE, PAPER_RANGE, TRAINED_RANGE, Array, within
from ..sources import family

SPLITS = ("train", "test", "wide")
MAX_ROWS = 2**17
_MIXTURE = {
    "bpass": 0.25, "mist": 0.15, "padova": 0.14, "bc03": 0.1, "parsec": 0.05, "geneva": 0.03,
    "post_agb": 0.08, "pop3": 0.07, "agn": 0.13,
}  # fmt: skip
_JITTER = np.array([0.3] * 4 + [0.08] * 3)
#: The shares of the runs below and above the paper's range, in log U and in log n.
_MARGINS = {LOGU: (0.09, 0.09), LOGN: (0.06, 0.16)}
_FIRST_PAIRS, _PAIR_STEP = 68, 29  # an odd step alternates between even and odd rows
_FIRST_HARD, _HARD_STEP = 6000, 3


def is_hard(theta: Array) -> Array:
    """Which clouds have a source with over 1% of its Q(H) beyond the He II edge."""
    return photon_rates(theta[:, :N_SHAPE])[:, 0] > 0.01


def _real_shapes(theta: Array, rng: np.random.Generator) -> Array:
    """Shapes of sources drawn from the families, half of them at the metallicity of their gas."""
    names = rng.choice(list(_MIXTURE), len(theta), p=list(_MIXTURE.values()))
    logz = np.where(rng.random(len(theta)) < 0.5, theta[:, LOGZ], rng.uniform(-2.2, 0.5, len(theta)))
    shapes = rng.normal(0, _JITTER, (len(theta), N_SHAPE))
    for name in _MIXTURE:
        source, chosen = family(name), names == name
        share = rng.random(chosen.sum()) ** (1.5 if source.parameter == "log_age" else 1)  # young stars count most
        shapes[chosen] += source.shape(source.grid[0] + share * np.ptp(source.grid), logz[chosen])
    low, high = PAPER_RANGE[:, :N_SHAPE]
    return high - np.abs(high - low - np.abs(shapes - low))  # reflected at the walls


@cache
def design(split: str) -> Array:
    """``(MAX_ROWS, 12)``: the parameters of every row of a split."""
    halves = []
    for parity in (0, 1):
        rng = np.random.default_rng([SPLITS.index(split), parity])
        unit = qmc.Sobol(12, rng=rng).random(MAX_ROWS * 2 if split == "wide" else MAX_ROWS // 2)
        theta = qmc.scale(unit, *PAPER_RANGE)
        if split != "test":
            for column, (below, above) in _MARGINS.items():
                knots = [TRAINED_RANGE[0, column], *PAPER_RANGE[:, column], TRAINED_RANGE[1, column]]
                theta[:, column] = np.interp(unit[:, column], [0, below, 1 - above, 1], knots)
        if split == "wide":
            theta = theta[~within(theta.round(4), PAPER_RANGE)[:, list(_MARGINS)].all(1)]
        theta = theta[: MAX_ROWS // 2]
        if parity:
            theta[:, :N_SHAPE] = _real_shapes(theta, rng)
        if split == "train":
            row = np.arange(parity, MAX_ROWS, 2)
            chosen = (row >= _FIRST_HARD) & (row % _HARD_STEP == 0)
            hard = theta[is_hard(theta), :N_SHAPE][::-1]  # from the far end, which no campaign reaches
            theta[chosen, :N_SHAPE] = np.resize(hard, (chosen.sum(), N_SHAPE))
        halves.append(theta)
    return np.clip(np.stack(halves, axis=1).reshape(-1, 12), *TRAINED_RANGE + [[1e-4], [-1e-4]]).round(4)


def is_validation(row: Array) -> Array:
    """Which training rows are held back to steer choices: a tenth, as many even as odd."""
    return (row // 2) % 10 == 9


def plan(fast: int, pairs: int, tests: int, wide: int) -> list[tuple[str, str, int]]:
    """``(deck, split, row)`` of each run, ordered so that all four kinds advance in proportion."""

    def paired_rows() -> Iterator[int]:
        yield from range(_FIRST_PAIRS)
        yield from count(_FIRST_PAIRS, _PAIR_STEP)

    if max(fast, tests, wide) > MAX_ROWS:
        raise ValueError(f"A split holds at most {MAX_ROWS} runs.")
    kinds = [
        [("fast", "train", row) for row in range(fast)],
        [("paper", "train", row) for _, row in zip(range(pairs), paired_rows(), strict=False) if row < fast],
        [("paper", "test", row) for row in range(tests)],
        [("paper", "wide", row) for row in range(wide)],
    ]
    stage = {job: (job[2] + 1) / (fast if job[1] == "train" else len(kind)) for kind in kinds for job in kind}
    return sorted(stage, key=stage.__getitem__)
