import numpy as np
import pytest
from scipy.stats import qmc

import cue
from cue.clouds import Clouds, abundance_trend, cloud, lines_per_photon
from cue.distributions import Distribution, _Grid
from cue.inference.priors import Priors
from cue.laws import Law
from cue.sources import family

LINES = ("H  1 4861.32A", "O  3 5006.84A", "N  2 6583.45A", "O  2 3726.03A", "S  2 6716.44A", "O  1 6300.30A")
NO_OFFSETS = {"gas_logno_offset": np.zeros(1), "gas_logco_offset": np.zeros(1)}
BOUNDS = {"log_age": (6.23, 7.02), "gas_logz": (-1.1, 0.05), "gas_logu": (-3.9, -1.7), "gas_logn": (1.2, 3.1)}


def draw(architecture, n):
    return Priors(architecture.parameters, {}, architecture.ordered).draw(n, np.random.default_rng(0))


def test_sectors_sum_by_their_share_of_the_photons(emulator):
    model = Clouds(emulator, family("bpass"), 1, 2)
    values = draw(model, 5)
    averages = model.averages(values)
    each = [
        cloud(values | {kind: values[f"{kind}_{k}"] for kind in ("gas_logu", "gas_logn")}, family("bpass"))
        for k in (1, 2)
    ]
    share = averages["share_1"][:, None]
    expected = share * emulator.lines(each[0], LINES, 0) + (1 - share) * emulator.lines(each[1], LINES, 0)
    assert model.lines(values, LINES)[0] == pytest.approx(expected, rel=1e-5, abs=0)
    assert averages["gas_logu"] == pytest.approx((share * each[0] + (1 - share) * each[1])[:, 7])


def test_labels_cannot_switch_and_the_prior_stays_uniform(emulator):
    model = Clouds(emulator, family("mist"), 2, 3)
    values = draw(model, 4000)
    sectors = np.array([values[f"gas_logu_2_{k}"] for k in (1, 2, 3)])
    assert (np.diff(sectors, axis=0) > 0).all() and (values["gas_logz_1"] < values["gas_logz_2"]).all()
    assert sectors.mean(1) == pytest.approx([-3.25, -2.5, -1.75], abs=0.04)
    assert [model.averages(values)[f"share_{k}"].mean() for k in (1, 6)] == pytest.approx([1 / 6] * 2, abs=0.01)


def test_tied_ratios_follow_the_trend_past_the_trained_range(emulator):
    assert abundance_trend("gas_logno", -3.0) - 0.88 == pytest.approx(-1.732, abs=0.005)  # the primary plateau
    theta = cue.parameters.as_array({"gas_logno": [-1.0, -1.3]})
    edge, beyond = lines_per_photon(emulator, theta, LINES)[0]
    assert beyond / edge == pytest.approx([1, 1, 10**-0.3, 1, 1, 1], rel=1e-4)


@pytest.mark.parametrize("point", [(6.47, -0.83, -2.9, 2.1), (6.92, -0.2, -3.6, 1.3), (6.11, -1.7, -1.9, 3.3)])
def test_a_narrow_distribution_is_the_single_cloud(emulator, point):
    centre = {name: np.array([value]) for name, value in zip(BOUNDS, point, strict=True)}
    values = {f"{name}_{end}": value for name, value in centre.items() for end in ("min", "max")}
    values |= {f"{name}_slope": np.ones(1) for name in centre} | NO_OFFSETS
    expected = lines_per_photon(emulator, cloud(centre | NO_OFFSETS, family("bpass")), LINES)[0]
    assert Distribution(emulator, family("bpass")).lines(values, LINES)[0] == pytest.approx(expected, rel=0.005, abs=0)


@pytest.mark.parametrize(
    ("form", "shape", "log_weight"),
    [
        ("power law", {"slope": -1.3}, lambda p: -1.3 * p),
        ("normal", {"mean": -2.5, "width": 0.3}, lambda p: -0.5 * ((p + 2.5) / 0.3) ** 2 / np.log(10)),
        (
            "broken power law",
            {"slope1": 2, "slope2": -1, "pivot": -3.1},
            lambda p: np.minimum(2 * (p + 3.1), -(p + 3.1)),
        ),
    ],
)
def test_the_integral_matches_a_brute_force_sum(emulator, form, shape, log_weight):
    slopes = {"log_age": -0.5, "gas_logz": 0.7, "gas_logn": 0.2}
    values = {
        f"{name}_{end}": bound for name, pair in BOUNDS.items() for end, bound in zip(("min", "max"), pair, strict=True)
    }
    values |= {f"{name}_slope": slope for name, slope in slopes.items()} | {
        f"gas_logu_{k}": v for k, v in shape.items()
    }
    values = {name: np.array([value], float) for name, value in values.items()} | NO_OFFSETS
    model = Distribution(emulator, family("bpass"), {"gas_logu": Law(form)})

    sample = qmc.scale(qmc.Sobol(4, rng=0).random(2**15), *np.array(list(BOUNDS.values())).T)
    points = dict(zip(BOUNDS, sample.T, strict=True))
    weights = 10 ** (log_weight(points["gas_logu"]) + sum(slope * points[name] for name, slope in slopes.items()))
    expected = np.average(lines_per_photon(emulator, cloud(points | NO_OFFSETS, family("bpass")), LINES)[0], 0, weights)
    assert model.lines(values, LINES)[0][0] == pytest.approx(expected, rel=0.005, abs=0)
    averages = model.averages(values)
    assert [averages[name][0] for name in BOUNDS] == pytest.approx(np.average(sample, 0, weights), abs=2e-3)


def test_the_integral_is_smooth_in_its_bounds(emulator):
    laws = {name: Law(bounds=pair) for name, pair in BOUNDS.items() if name != "gas_logu"}
    top = np.linspace(-3.3, -1, 200)
    values = {f"{name}_slope": 0 * top for name in BOUNDS} | dict.fromkeys(NO_OFFSETS, 0 * top)
    lines, _ = Distribution(emulator, family("bpass"), laws).lines(
        values | {"gas_logu_min": 0 * top - 4, "gas_logu_max": top}, LINES
    )
    assert np.abs(np.diff(np.log(lines), 2, axis=0)).max() < 5e-4


@pytest.mark.parametrize("model", ["1c2s", "2c1s", "loc"])
def test_every_architecture_fits(example, model):
    kept = example.where([line[:4] in ("H  1", "O  3", "O  2", "N  2") for line in example.lines])
    result = cue.fit(kept, model=model, samples=50)
    assert result.percentiles()["oh_gas"][1] == pytest.approx(8.71 - 0.61, abs=0.2)
    assert result.ppp > 0.01


def test_a_lines_table_does_not_depend_on_the_lines_beside_it(emulator):
    tables = [_Grid(emulator, family("agn")) for _ in range(2)]
    tables[0].lines(LINES)
    for first, second in zip(*(table.lines(LINES[2:3]) for table in tables), strict=True):
        assert np.array_equal(first, second)
