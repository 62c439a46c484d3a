import astropy.units as u
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cue import fit_power_law, ionizing
from cue.parameters import PAPER_RANGE

WAVE = np.geomspace(1, 1e4, 20000)
shapes = st.tuples(*(st.floats(low, high) for low, high in PAPER_RANGE[:, :7].T)).map(np.array)


@given(shapes, st.sampled_from(["moments", "paper"]))
def test_a_power_law_is_its_own_fit(shape, method):
    fit = fit_power_law(WAVE, ionizing.power_law(shape, WAVE, 53), method, warn=False)
    assert fit.parameters == pytest.approx(shape, abs=2e-3)
    assert fit.log_qion == pytest.approx(53, abs=1e-3)


@given(shapes)
def test_ratios_and_photon_rates_match_direct_integrals(shape):
    waves = np.geomspace(ionizing.EDGES[:-1] * (1 + 1e-9), ionizing.EDGES[1:], 20000).T
    flux = np.array([ionizing.power_law(shape, wave) for wave in waves])
    luminosity = np.trapezoid(flux / waves, np.log(waves))
    assert np.diff(np.log10(luminosity)) == pytest.approx(shape[4:], abs=1e-4)
    assert np.trapezoid(flux, np.log(waves)) / ionizing.PLANCK == pytest.approx(ionizing.photon_rates(shape), rel=1e-4)


@pytest.mark.parametrize("slope", [0.0, 1.0])
def test_nothing_jumps_at_slopes_0_and_1(slope):
    rates = [ionizing.photon_rates([2, *[slope + step] * 3, 1, 0, 0]) for step in (-1e-9, 0, 1e-9)]
    assert np.allclose(rates, rates[1], rtol=1e-7)


def test_any_order_zeros_units_and_batches():
    lnu = ionizing.power_law([[20, 5, 2, 1, 3, 0, 0.2], [8, 3, 1, 0, 2, 0, 0]], WAVE, 50) * (WAVE > 50)
    fit = fit_power_law(WAVE, lnu)
    assert fit.parameters[:, 0] == pytest.approx([20, 8], abs=0.01)
    backward = fit_power_law(WAVE[::-1] / 10 * u.nm, lnu[1, ::-1] / 1e7 * u.W / u.Hz)
    assert backward.parameters == pytest.approx(fit.parameters[1], abs=1e-4)
    assert backward.log_qion == pytest.approx(50, abs=1e-3)


def test_a_spectrum_out_of_range_is_reported_and_not_clipped():
    with pytest.warns(ionizing.OutOfRangeWarning, match="ionspec_index4"):
        fit = fit_power_law(WAVE, ionizing.power_law([20, 5, 2, 11, 3, 0, 0.2], WAVE))
    assert not fit.in_range
    assert (fit.parameters[3], fit.clipped()[3]) == pytest.approx((11, 8), abs=1e-3)
    assert ionizing.photon_rates(fit.clipped()) == pytest.approx(ionizing.photon_rates(fit.parameters))


@pytest.mark.parametrize(
    ("wave", "lnu", "message"),
    [
        (WAVE, -WAVE, "negative"),
        (WAVE, WAVE > 1000, "no flux"),
        (WAVE + 900, WAVE, "Angstrom"),
        (WAVE, WAVE[1:], "must be"),
    ],
)
def test_bad_spectra(wave, lnu, message):
    with pytest.raises(ValueError, match=message):
        fit_power_law(wave, lnu)


def test_r_ionizing_of_a_power_law():
    expected = np.log10((911.6 - 1) / (7000 - 911.6))  # F_nu ~ wave^2 is flat in F_lambda
    assert ionizing.r_ionizing(WAVE, WAVE**2) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("library", ["bpass", "synth_mist", "post_agb"])
def test_real_spectra_keep_each_segments_photons(outside_data, library):
    spectra = np.load(outside_data(f"spectra/{library}.npz"))
    wave, lnu = spectra["wave"], spectra["lnu"][ionizing.r_ionizing(spectra["wave"], spectra["lnu"]) > -1.5]
    fit = fit_power_law(wave, lnu, warn=False)
    measured = ionizing.measured_photon_rates(wave, lnu)
    fitted = ionizing.photon_rates(fit.parameters, fit.log_qion)
    assert np.abs(np.log10(fitted[measured > 0] / measured[measured > 0])).max() < 0.05
