import numpy as np
import pytest

from cue import fit_power_law, sources
from cue.parameters import PAPER_RANGE, within
from cue.training.spectra import write_families


def test_agn_are_one_power_law():
    wave = np.geomspace(1, 1000, 3000)
    assert sources.family("AGN").shape(1.65) == pytest.approx(fit_power_law(wave, wave**1.65).parameters, abs=0.01)


def test_stars_take_the_nearest_metallicity_that_the_family_has():
    bpass = sources.family("bpass")
    assert bpass.shape(6.5, [-2.2, 0.5]) == pytest.approx(bpass.shapes[5])
    assert bpass.shape(6.55, bpass.logz.mean()) == pytest.approx(bpass.shapes[5:7].mean((0, 1)))


def test_every_shape_is_one_that_the_emulator_accepts():
    assert all(within(family.shapes, PAPER_RANGE[:, :7]).all() for family in sources.families().values())


def test_mistakes_name_the_remedy():
    with pytest.raises(ValueError, match="bpass, bc03"):
        sources.family("starburst99")
    with pytest.raises(ValueError, match="log_age must lie between 6 and 7.4"):
        sources.family("bpass").shape(3e6)


def test_the_shipped_families_come_from_the_libraries(outside_data, tmp_path):
    write_families(outside_data("spectra"), tmp_path / "sources.npz")
    with np.load(tmp_path / "sources.npz") as built:
        for name, family in sources.families().items():
            assert built[f"{name}.shapes"] == pytest.approx(family.shapes, abs=2e-4)
