import dataclasses

import numpy as np
import pytest

import cue
from cue.training import accuracy, archive
from cue.training.correction import Correction
from cue.training.errors import fit_curves, fit_errors
from cue.training.experiments import compare_decks
from cue.training.networks import Regressor
from cue.training.train import Recipe, train

TINY = Recipe(members=1, member_width=24, member_steps=400, labelled=2000, width=24, steps=400, depth=2)


def test_keras_and_numpy_agree():
    rng = np.random.default_rng(0)
    inputs = rng.normal(3, 2, (300, 4))
    targets = np.column_stack([np.sin(inputs[:, 0] / 2), inputs[:, 1] * inputs[:, 2] / 10 - 12])
    regressor = Regressor(inputs, targets, 16, 2, rng)
    regressor.fit((inputs, targets, np.ones_like(targets)), 400, 64, 0.02, 0.0, rng, lambda steps: None)
    assert regressor.export()(inputs) == pytest.approx(regressor(inputs), abs=1e-4)
    assert np.median(np.abs(regressor(inputs) - targets)) < 0.02


def test_one_seed_gives_one_emulator_whatever_the_test_runs_say(root, fast_runs, paper_runs, tmp_path):
    digests = []
    for folder, shift in ((tmp_path / "true", 0), (tmp_path / "spoilt", 1)):
        for deck, runs in (("fast", fast_runs[fast_runs.row < 300]), ("paper", paper_runs[paper_runs.row < 20])):
            spoilt = dataclasses.replace(runs, log_lines=runs.log_lines + shift * (runs.split != "train")[:, None])
            archive.write_shard(folder, {"deck": deck, "cloudy": "22.00", "atomic_data": ""}, spoilt)
        train(folder, 3, TINY).save(folder / "weights.npz")
        digests.append((emulator := cue.Emulator(folder / "weights.npz")).digest)
    assert digests[0] == digests[1]
    assert accuracy.score_emulator(emulator, paper_runs.usable("test"))["lines, median"] < 8


def test_the_correction_learns_a_smooth_difference():
    rng = np.random.default_rng(0)
    features = rng.uniform(-1, 1, (80, 3))
    fast = features @ rng.standard_normal((3, 205))
    paper = fast + 0.1 * np.sin(2 * features[:, :1])
    correction = Correction(features[:60], fast[:60], paper[:60])
    assert correction(features[60:], fast[60:]) == pytest.approx(paper[60:], abs=0.01)


def test_decks_that_differ_by_a_known_factor(fast_runs):
    fast = fast_runs.usable("train")[:20]
    errors = compare_decks(fast, dataclasses.replace(fast, log_lines=fast.log_lines + np.log10(1.25)))
    assert errors["raw"] == pytest.approx([20, 20], abs=0.01)
    assert [*errors["shifted"], *errors["corrected"]] == pytest.approx([0] * 4, abs=0.01)


def test_the_error_model_recovers_a_known_growth():
    rng = np.random.default_rng(0)
    strengths = rng.uniform(-6, 0, (20000, 1))
    level, knee, growth = fit_curves(strengths, rng.normal(0, 0.001 * 10 ** (-0.25 * strengths)))[:, 0]
    assert growth == pytest.approx(0.25, abs=0.03)
    assert level == pytest.approx(0.001 * np.log(10) * 10 ** (-0.25 * knee), rel=0.1)


def test_the_error_model_recovers_which_clouds_are_hard():
    rng = np.random.default_rng(0)
    states = rng.normal(2, 1, (600, 20))
    residuals = rng.normal(0, 0.001 * 10 ** (0.3 * (states[:, :1] - 2)), (2, 600, 30))
    errors, difficulty = fit_errors(states, np.zeros((600, 30)), residuals)
    assert difficulty == pytest.approx([0.3, *[0] * 19, -0.6], abs=0.04)
    assert errors[0] == pytest.approx(0.001 * np.log(10), rel=0.12)
