import numpy as np
import pytest

from cue import parameters


def test_a_mapping_broadcasts_and_takes_defaults():
    theta = parameters.checked({"gas_logu": [[-3], [-2]], "gas_logz": [0, -1, -2]})
    assert theta.shape == (2, 3, 12)
    assert theta[1, 2].tolist() == [19.7, 5.3, 1.6, 0.6, 3.9, 0.01, 0.2, -2, 2, -2, 0, 0]


@pytest.mark.parametrize(
    ("theta", "message"),
    [
        ({"gas_logU": -2}, r"Unknown parameter 'gas_logU'.*gas_logu \(-4.5 to -0.5\)"),
        ({"gas_logn": 6}, "gas_logn = 6 is outside its range, 0.5 to 5"),
        ({"gas_logz": np.nan}, "gas_logz = nan"),
        (np.zeros(11), r"\(\.\.\., 12\)"),
    ],
)
def test_mistakes_name_the_parameter_and_its_range(theta, message):
    with pytest.raises(ValueError, match=message):
        parameters.checked(theta)


def test_photon_rate_and_abundances_match_the_recorded_deck():
    theta = parameters.as_array({"gas_logu": -3.7842, "gas_logn": 2.0642, "gas_logz": 0.375, "gas_logno": -0.5771})
    assert parameters.log_qion(theta) == pytest.approx(47.856031, abs=1e-6)
    assert parameters.log_abundance(theta, "N") == pytest.approx(-4.3721)
    assert parameters.log_abundance(theta, "He") == pytest.approx(-0.844535, abs=1e-6)


def test_mean_logu_is_the_volume_average():
    radius = np.linspace(1e19, 4e19, 20001)
    expected = np.log10(np.average((1e19 / radius) ** 2, weights=radius**2)) - 2.5
    assert parameters.mean_logu(parameters.as_array({}), 3e19) == pytest.approx(expected, abs=1e-4)
