"""From the archive to the emulator's weights.

An ensemble learns the fast deck. Its mean, corrected to the paper deck, labels as many clouds as we like, and
one small network learns those: it is nearly as accurate as the ensemble, and about as fast as one member.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..features import physical_features
from ..network import Network
from ..parallel import count_cores
from ..parameters import Array
from ..storage import PathLike
from ..weights import LINE_OUTPUTS, Weights
from . import archive, design
from .correction import Correction
from .errors import fit_errors, nearest_pairs
from .networks import Regressor
from .targets import Targets, fixed_ratios

MIN_PAIRS, MIN_VALIDATION = 10, 4


@dataclass(frozen=True)
class Recipe:
    """The sizes of a training."""

    members: int = 8
    member_width: int = 192
    member_steps: int = 24000
    labelled: int = design.MAX_ROWS
    #: At 160 the median error is a quarter above the ensemble's; at 224, a tenth.
    width: int = 224
    steps: int = 80000
    depth: int = 4

    def scaled(self, effort: float) -> Recipe:
        """The same networks, trained for so many times as long."""
        return replace(self, member_steps=round(effort * self.member_steps), steps=round(effort * self.steps))


def _tied(network: Network, ties: dict[int, tuple[int, float]]) -> Network:
    """The network in single precision, with each tied line a fixed multiple of its leader."""
    output = network.output.copy()
    for line, (leader, log_ratio) in ties.items():
        output[:, line] = output[:, leader]
        output[-1, line] += log_ratio
    return Network(tuple(layer.astype(np.float32) for layer in network.hidden), output.astype(np.float32))


def train(folder: PathLike, seed: int = 0, recipe: Recipe = Recipe()) -> Weights:  # noqa: B008 (it is frozen)
    """Train on the archive in ``folder``. Its test runs are never read, and a tenth of the rest sets the errors."""
    (fast_setup, fast), (paper_setup, paper) = archive.read(folder, "fast"), archive.read(folder, "paper")
    shared = {key: fast_setup[key] for key in ("cloudy", "atomic_data")}
    archive.require_same(shared, paper_setup, "The fast runs and the paper runs")
    fast, paper = fast.usable("train"), paper.usable("train")
    (paper, twins), held = paper.with_twins(fast), design.is_validation(fast.row)
    if len(paper) < MIN_PAIRS or held.sum() < MIN_VALIDATION:
        raise ValueError(
            f"Training needs at least 40 fast runs and {MIN_PAIRS} pairs; {folder} has {len(fast)} and {len(paper)}."
        )

    features, targets = physical_features(), Targets.for_runs(fast[~held], paper)
    rng = np.random.default_rng(seed)
    total = recipe.members * recipe.member_steps + recipe.steps

    def learn(
        theta: Array,
        values: Array,
        width: int,
        steps: int,
        batch: int,
        rate: float,
        decay: float,
        rng: np.random.Generator,
    ) -> Network:
        data = features(theta), values, targets.weights(theta, values)
        regressor = Regressor(*data[:2], width, recipe.depth, rng)
        regressor.fit(data, steps, batch, rate, decay, rng, bar.update)
        return regressor.export()

    def member(rng: np.random.Generator) -> Network:
        return learn(
            fast.theta[~held], targets.of(fast[~held]), recipe.member_width, recipe.member_steps, 128, 0.01, 0.05, rng
        )

    def label(theta: Array) -> Array:
        inputs = features(theta)
        return correction(inputs, np.mean([network(inputs) for network in ensemble], axis=0)).astype(np.float32)

    with threadpool_limits(1), ThreadPoolExecutor(count_cores()) as pool, tqdm(total=total, unit="step") as bar:
        ensemble = list(pool.map(member, rng.spawn(recipe.members)))
        correction = Correction(features(paper.theta), targets.of(twins), targets.of(paper))
        theta = design.design("train")[: recipe.labelled]
        labels = np.vstack(list(pool.map(label, np.array_split(theta, 1 + len(theta) // 1024))))
        student = learn(theta, labels, recipe.width, recipe.steps, 384, 0.005, 0.002, rng)

    # The error on the paper deck is the error on corrected fast runs, plus what the correction misses.
    inputs = features(fast.theta[held])
    predicted = student(inputs)
    strengths = targets.strengths(fast.theta[held], predicted)
    alike = nearest_pairs(strengths, targets.strengths(paper.theta, targets.of(paper)))
    missed = predicted - correction(inputs, targets.of(fast[held])) - correction.left_out[alike]
    errors, difficulty = fit_errors(student.state(inputs), strengths, missed[..., LINE_OUTPUTS])

    ties = fixed_ratios(paper)
    for line, (leader, log_ratio) in ties.items():
        errors[:, line] = errors[:, leader] + [0, log_ratio, 0]
    provenance = {"seed": seed, "recipe": asdict(recipe), "fast_runs": len(fast), "pairs": len(paper), **shared}
    network = _tied(targets.restore(student), ties)
    return Weights(features, network, archive.WAVE, targets.basis, errors, difficulty, provenance)
