import numpy as np
import pytest
from scipy.stats import ks_2samp

import cue
from cue.inference import bank
from cue.inference.catalogues import result_path
from cue.inference.model import Model
from cue.inference.settings import Settings

LINES = ["Halpha", "[OIII]5007", "[NII]6584", "[SII]6716", "[SII]6731"]
OPTIONS = {"source": "bpass", "dereddened": True, "priors": {"gas_logno": cue.Tied(0), "gas_logco": cue.Tied(0)}}


def galaxy(error, lines=LINES):
    flux = np.array([1, 0.8, 0.1, 0.15, 0.11])[: len(lines)]
    return cue.Observation("galaxy", lines, flux, error * flux)


@pytest.mark.parametrize(("error", "floor", "moved"), [(0.3, 0.05, False), (0.01, 0.01, True)])
def test_the_bank_agrees_with_plain_smc_whether_or_not_enough_draws_survive(error, floor, moved):
    banked = cue.fit(galaxy(error), sampler="bank", samples=100, floor=floor, **OPTIONS)
    plain = cue.fit(galaxy(error), samples=1000, floor=floor, **OPTIONS)
    assert banked.effective_samples >= 100
    assert (banked.likelihood_calls > 12800) == moved
    assert banked.log_evidence == pytest.approx(plain.log_evidence, abs=0.5)
    for name in ("oh_gas", "mean_logu", "log_scale_s"):
        assert ks_2samp(banked.samples[name], plain.samples[name]).statistic < 0.15


def test_one_bank_serves_objects_with_different_lines_on_any_number_of_workers(tmp_path):
    catalogue, options = [galaxy(0.1), galaxy(0.1, LINES[:3]), galaxy(0.2)], {"sampler": "bank", "samples": 50}
    options |= OPTIONS | {"priors": OPTIONS["priors"] | {"log_scale_s": (-0.3, 0.3)}, "progress": False}
    two = cue.fit_catalogue(catalogue, tmp_path / "two", jobs=2, **options)
    bank._bank.cache_clear()
    one = cue.fit_catalogue(catalogue, tmp_path / "one", jobs=1, **options)
    assert bank._bank.cache_info().misses == 1
    assert one.summary.read_text() == two.summary.read_text()
    assert "log_scale_s" not in cue.load_result(result_path(tmp_path / "one", 1, "galaxy")).free


@pytest.mark.parametrize("priors", [{}, {"gas_logu": (-4, -2), "gas_logz_slope": (5, 20)}])
def test_sampling_a_power_law_by_its_mean_and_width_keeps_the_prior(priors):
    prior, rng = Model(LINES, Settings(model="loc", priors=priors)).priors, np.random.default_rng(0)
    shares, log_weight = prior.shares(rng.standard_normal((100000, len(prior.free))))
    weights = np.exp(log_weight)
    assert weights.mean() == pytest.approx(1, abs=0.02)
    centred = shares - 0.5
    assert (centred * weights) @ centred.T / weights.sum() == pytest.approx(np.eye(len(shares)) / 12, abs=0.003)
    assert centred @ weights / weights.sum() == pytest.approx(0, abs=0.006)


def test_mocks_of_a_distribution_are_recovered_with_honest_intervals():
    options = OPTIONS | {"model": "loc", "sampler": "bank", "samples": 50, "element_scales": False}
    model, rng, ranks = Model(LINES[:3], Settings(**options)), np.random.default_rng(1), []
    while len(ranks) < 40:
        seen, truth = model.mock(np.array(0.05), rng)
        if (seen.flux > 0).sum() >= 2:
            samples = cue.fit(seen, **options).samples
            ranks.append([np.mean(samples[name] < truth[name]) for name in ("gas_logz", "gas_logu", "gas_logz_max")])
    assert np.mean(np.abs(np.array(ranks) - 0.5) < 0.34) == pytest.approx(0.68, abs=0.12)
