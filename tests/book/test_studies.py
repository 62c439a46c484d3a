import numpy as np
import pytest

from cue.book import approximation, diagnostics, mocks, populations, source_runs
from cue.book.eco import figures, sample, summaries
from cue.ionizing import measured_photon_rates
from cue.lines import HALPHA
from cue.training import accuracy
from cue.training.correction import line_corrector


def test_the_calibrations_invert_and_agree_with_each_other():
    oxygen = np.linspace(7.7, 8.8, 12)
    expected = diagnostics.calibrated(oxygen)
    for name in ("N2S2", "N2O2"):
        assert diagnostics.oxygen_from(name, expected[name]) == pytest.approx(oxygen, abs=1e-3)
    assert expected["O3N2"] == pytest.approx(expected["R3"] - expected["N2"], abs=0.15)  # fitted apart


def test_the_demarcations_are_in_order():
    x = np.linspace(-1, -0.35, 10)
    assert (diagnostics.stasinska(x) < diagnostics.kauffmann(x)).all()
    assert (diagnostics.kauffmann(x) < diagnostics.kewley(x, "N2")).all()


def test_a_correlation_at_fixed_oxygen_ignores_what_oxygen_explains():
    rng = np.random.default_rng(0)
    oxygen, (shared, first, second) = rng.uniform(7.8, 9, 4000), rng.normal(0, 0.1, (3, 4000))
    assert summaries.at_fixed_oxygen(oxygen, oxygen + first, oxygen + second) == pytest.approx(0, abs=0.06)
    found = summaries.at_fixed_oxygen(oxygen, oxygen + first + shared, second + shared - oxygen)
    assert found == pytest.approx(6 / np.pi * np.arcsin(0.5 / 2), abs=0.05)  # Spearman's, where Pearson's is a half


def test_a_binned_median_keeps_no_single_galaxy():
    kept = summaries.binned_median(np.array([8, 8, 8, 9]), np.full(4, 2.0), "gas_logn", np.array([1, 2, 9, 5]))
    assert kept[np.isfinite(kept)].tolist() == [2]


@pytest.mark.parametrize(("second", "peak"), [(0.25, 8.95), (0.0, np.nan)])
def test_bimodality(second, peak):
    x = figures.centres(summaries.walls("oh_gas"))
    counts = (1 - second) * np.exp(-0.5 * ((x - 8.15) / 0.08) ** 2) + second * np.exp(-0.5 * ((x - 8.95) / 0.08) ** 2)
    assert figures.bimodality(counts) == pytest.approx([8.15, peak, 100 * second], abs=0.2, nan_ok=True)


def test_the_eco_sample_avoids_the_tables_traps(outside_data):
    outside_data("observed/eco")
    galaxies = sample.sample()
    assert len(set(galaxies.names)) == len(galaxies.observations("sii", None)[1]) == 2052
    assert np.sum(galaxies.flux["4363"] > 3 * galaxies.error["4363"]) == 184
    assert np.nanmax(sample.indices(galaxies.flux)["R2"]) < 1
    assert np.median(galaxies.log_mass) == pytest.approx(9.23, abs=0.01)


def test_a_steady_history_gives_the_integral_of_its_bursts(outside_data):
    outside_data("spectra")
    logz = populations.metallicities("bc03")[-2]
    bursts = [source for source in populations.spectra("bc03") if source.logz == logz and source.log_age < 9.32]
    rates = [measured_photon_rates(source.wave, source.lnu).sum() for source in bursts]
    expected = np.trapezoid([rates[0], *rates], [0, *(10**source.log_age for source in bursts)])
    steady = populations.composite("bc03", logz, np.ones(7))
    assert measured_photon_rates(steady.wave, steady.lnu).sum() == pytest.approx(expected, rel=0.02)


def test_more_cases_leave_the_first_as_they_are(outside_data):
    outside_data("spectra")
    for cases in (source_runs.csp_cases, source_runs.ssp_cases, lambda n: source_runs.mock_cases("ssp", n)):
        few, many = (source_runs.jobs("any", cases(n)) for n in (3, 6))
        assert [job.theta.tolist() for job in few] == [job.theta.tolist() for job in many[:3]]


def test_a_pair_shares_its_hydrogen_lines():
    assert np.median(np.abs(approximation.pairs("ssp", 20).lines[:, HALPHA])) < 0.01


def test_the_correction_brings_unseen_fast_runs_to_the_paper_deck(fast_runs, paper_runs):
    paper, twins = paper_runs.usable("train")[:60].with_twins(fast_runs.usable("train"))
    before = accuracy.line_residuals(10 ** twins[40:].log_lines, paper[40:])
    after = accuracy.line_residuals(line_corrector(twins[:40], paper[:40])(twins[40:]), paper[40:])
    assert np.nanmedian(np.abs(after)) < np.nanmedian(np.abs(before)) / 2


def test_a_mock_has_the_noise_that_was_asked_for(emulator):
    seen = mocks.observe(lines := emulator.lines({}), 10, np.random.default_rng(0))
    assert lines[HALPHA] / seen.error[seen.lines.index(emulator.line_names[HALPHA])] == pytest.approx(10)
    assert np.std((seen.flux - emulator.lines({}, seen.lines)) / seen.error) == pytest.approx(1, abs=0.2)
