import pickle
import subprocess
import sys

import numpy as np
import pyneb
import pytest

import cue
from cue.book.stored import recall
from cue.lines import LABELS
from cue.parameters import NAMES, PAPER_RANGE, log_qion
from cue.training import accuracy

MEASURES = ["lines, median", "lines, 90th percentile", "continuum, median", "continuum, 90th percentile"]


@pytest.fixture(scope="module")
def scores(emulator, paper_runs):
    return {split: accuracy.score_emulator(emulator, paper_runs.usable(split)) for split in ("test", "wide")}


@pytest.mark.parametrize("measure", MEASURES)
def test_more_accurate_than_the_published_cue(scores, measure):
    assert scores["test"][measure] < recall("published_cue")[measure]


@pytest.mark.parametrize("measure", MEASURES)
def test_the_added_range_has_at_most_twice_the_error(scores, measure):
    assert scores["wide"][measure] <= 2 * scores["test"][measure]


@pytest.mark.parametrize("label", ["Blnd 4720.00A", "Ar 4 7332.15A", "S  4 10.5076m"])
def test_the_hardest_lines_are_within_five_percent(emulator, paper_runs, label):
    runs = paper_runs.usable("test")
    residuals = accuracy.line_residuals(emulator.lines(runs.theta), runs, 1e-4)[:, LABELS.index(label)]
    assert np.nanpercentile(np.abs(residuals), 68) <= 0.05


def test_temperatures_and_mean_u_match_cloudy(emulator, paper_runs):
    runs = paper_runs.usable("test")
    assert np.median(np.abs(emulator.temperatures(runs.theta) / runs.te - 1), axis=0).max() < 0.01
    true = cue.parameters.mean_logu(runs.theta, runs.thickness)
    assert np.abs(emulator.mean_logu(runs.theta) - true).max() < 0.1


@pytest.mark.parametrize("split", ["test", "wide"])
@pytest.mark.parametrize("kind", ["bright", "faint"])
def test_stated_errors_are_honest(emulator, paper_runs, kind, split):
    assert 62 <= accuracy.coverage(emulator, paper_runs.usable(split))[kind] <= 75


def test_errors_grow_as_a_line_fades(emulator):
    theta = {"ionspec_logLratio1": [0.0, 2, 4, 6]}
    fading = np.argsort(np.divide(*emulator.lines(theta, ["Hbeta", "HeII4686"]).T))
    assert (np.diff(emulator.line_errors(theta, "HeII4686")[fading, 0]) >= 0).all()
    assert np.ptp(np.log(emulator.line_errors(theta, "HeII4686"))) > 0.1


def test_lines_are_positive_and_finite_even_in_the_corners(emulator, clouds):
    corners = np.where(clouds > clouds.mean(0), *cue.parameters.TRAINED_RANGE)
    for theta in (clouds, corners):
        assert np.isfinite(np.log(emulator.lines(theta))).all()
        assert np.isfinite(np.log(emulator.continuum(theta, [912, 3000, 1e8]))).all()


@pytest.mark.parametrize(
    "pair",
    [("O3_5007A", "O3_4959A"), ("N2_6583A", "N2_6548A"), ("O1_6300A", "O1_6364A"), ("S3_9531A", "S3_9069A"),
     ("Ne3_3869A", "Ne3_3967A"), ("O3_1666A", "O3_1661A"), ("Ar3_7136A", "Ar3_7751A"), ("Ne5_3426A", "Ne5_3346A")],
)  # fmt: skip
def test_doublets_from_one_level_keep_their_ratio(emulator, clouds, pair):
    strong, weak = emulator.lines(clouds, pair).T
    assert np.ptp(np.log(strong / weak)) < 1e-3


@pytest.mark.parametrize(
    ("ion", "waves", "zone", "tolerance"),
    [(("O", 3), (4363, 5007), 2, 0.1), (("S", 2), (6716, 6731), 1, 0.1), (("O", 2), (3729, 3726), 1, 0.1)],
)
def test_diagnostic_ratios_agree_with_pyneb(emulator, ion, waves, zone, tolerance):
    logn = np.array([1.0, 2, 2.5, 3, 3.5, 4])
    theta = {"gas_logn": logn, "gas_logz": -0.7}
    first, second = emulator.lines(theta, [f"{ion[0]}{ion[1]}_{wave}A" for wave in waves]).T
    atom, te = pyneb.Atom(*ion), emulator.temperatures(theta)[:, zone]
    expected = np.divide(*(atom.getEmissivity(te, 10**logn, wave=wave, product=False) for wave in waves))
    assert first / second == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("slope", [0.0, 1.0])
def test_nothing_jumps_at_slopes_0_and_1(emulator, slope):
    lines = emulator.lines({name: slope + np.array([-1e-6, 0, 1e-6]) for name in NAMES[1:4]})
    assert np.allclose(lines, lines[1], rtol=1e-3, atol=0)


@pytest.mark.parametrize("fixed", [None, 50.0])
def test_the_jacobian_matches_finite_differences(emulator, fixed):
    theta = np.random.default_rng(1).uniform(*PAPER_RANGE * 0.9 + 0.1 * PAPER_RANGE.mean(0), (6, 12))
    names, step = ["Hbeta", "[OII]3727", "[OIII]5007", "HeII4686", "Halpha+[NII]"], 5e-3 * np.eye(12)
    up, down = (emulator.lines(theta[:, None] + sign * step, names, fixed) for sign in (1, -1))
    lines = emulator.lines(theta, names, fixed)[..., None]
    expected = (up - down).swapaxes(1, 2) / 1e-2 / lines
    assert emulator.jacobian(theta, names, fixed) / lines == pytest.approx(expected, abs=5e-3, rel=5e-3)


def test_shapes_blends_and_scaling(emulator, clouds):
    theta = clouds[:6].reshape(2, 3, 12)
    parts = emulator.lines(theta, ["Halpha", "[NII]6584"])
    assert parts.shape == (2, 3, 2)
    assert emulator.lines(theta, "Halpha+[NII]6584")[..., 0] == pytest.approx(parts.sum(-1), rel=1e-4)
    assert emulator.lines(theta[1, 2])[8] == pytest.approx(parts[1, 2, 0], rel=1e-4)
    assert emulator.lines(theta, ["Halpha", "[NII]6584"], log_qion(theta) + 1) == pytest.approx(10 * parts)
    assert emulator.lines({}, "Hbeta", log_qion=[50, 51])[:, 0] == pytest.approx([4.8e37, 4.8e38], rel=0.06)  # case B
    assert emulator.lines(np.empty((0, 12))).shape == (0, 195)
    with pytest.raises(ValueError, match="log_qion must be log10"):
        emulator.lines({}, log_qion=1e53)


@pytest.mark.parametrize(("limit", "jump"), [(3647.05, 3), (8205.87, 1.4)])
def test_jumps_are_sharp_on_any_grid(emulator, limit, jump):
    far_red, red, blue, far_blue = emulator.continuum({}, limit + np.array([10, 0.1, -0.1, -10]))
    assert blue / red > jump
    assert (far_blue, far_red) == pytest.approx((blue, red), rel=0.02)


def test_the_continuum_refuses_wavelengths_that_it_lacks(emulator):
    with pytest.raises(ValueError, match="runs from 911.6"):
        emulator.continuum({}, [500, 1000])


def test_an_emulator_travels_to_other_processes(emulator):
    assert np.array_equal(pickle.loads(pickle.dumps(emulator)).lines({}), emulator.lines({}))


def test_predicting_and_fitting_import_no_training_library():
    code = "import cue, sys; cue.Emulator().lines({}); light = set(sys.modules)\n"
    code += "cue.fit, cue.fit_catalogue, cue.read_lines\n"
    code += "assert not light & {'scipy', 'astropy', 'matplotlib'}, 'heavy'\n"
    code += "assert not set(sys.modules) & {'tensorflow', 'keras', 'sklearn', 'cue.training'}, 'training'"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
