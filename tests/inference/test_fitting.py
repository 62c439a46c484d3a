import dataclasses

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import cue
from cue.inference.model import Model, select_lines
from cue.parameters import NAMES, PARAMETERS

DEFAULTS = {parameter.name: parameter.default for parameter in PARAMETERS}


def all_but(*free):
    return {name: value for name, value in DEFAULTS.items() if name not in free}


def observe(emulator, names, theta, log_qion=0, noise=0.02):
    flux = emulator.lines(theta, names, log_qion)
    return cue.Observation("mock", names, flux, noise * flux)


def test_the_example_gives_back_its_cloudy_run(example_fit, paper_runs):
    tests = paper_runs.usable("test")
    truth = dict(zip(NAMES, tests.theta[tests.row == 25][0], strict=True)) | {"av": 0.6, "log_scale_ne": 0}
    for name in ("gas_logu", "gas_logz", "gas_logno", "gas_logco", "av", "log_scale_ne"):
        low, high = np.percentile(example_fit.samples[name], [1, 99])
        assert low < truth[name] < high, name
    assert example_fit.samples["gas_logz"].std() < 0.1
    assert example_fit.ppp > 0.1
    assert {"poor_fit", "not_converged", "unconstrained:gas_logz"}.isdisjoint(example_fit.flags)
    assert "unconstrained:ionspec_index1" in example_fit.flags


@pytest.mark.parametrize("sampler", ["smc", "dynesty"])
def test_evidence_and_posterior_match_a_grid(emulator, sampler):
    """Three dimensions by brute force: log U, the normalisation and neon's scale, with an upper limit."""
    names = ["Hbeta", "[OIII]5007", "[NeIII]3869", "[OII]3727"]
    flux, error = np.array([1.0, 2.0, 0.2, 2.0]), np.array([0.05, 0.1, 0.03, 0.3])
    seen = cue.Observation("grid", names, flux, error, [0, 0, 0, 1])
    result = cue.fit(seen, priors=all_but("gas_logu"), dereddened=True, sampler=sampler, samples=500)

    logu, level, neon = np.linspace(-4, -1, 301), np.linspace(-0.5, 0.5, 61), np.linspace(-1, 1, 81)
    lines, errors = emulator.lines({"gas_logu": logu}, names), emulator.line_errors({"gas_logu": logu}, names)
    scale = np.exp(level)[:, None, None] * 10 ** np.outer(neon, [0, 0, 1, 0])
    mean = (lines / lines[:, :1])[:, None, None] * scale
    pull = (flux - mean) / (
        sigma := np.sqrt(error**2 + mean**2 * (result.settings["floor"] ** 2 + errors[:, None, None] ** 2))
    )
    logs = (stats.norm.logpdf(pull) - np.log(sigma))[..., :3].sum(-1) + stats.norm.logcdf(pull[..., 3])
    logs += (
        stats.norm.logpdf(neon, 0, 0.2)
        + stats.norm.logpdf(0, 0, np.log(10))
        + np.log(0.01 / 3 * np.ptp(level) / 60 * 0.025)
    )
    assert result.log_evidence == pytest.approx(logsumexp(logs), abs=3 * result.evidence.error + 0.05)
    weights = np.exp(logs - logsumexp(logs))
    for name, grid, marginal in (("gas_logu", logu, weights.sum((1, 2))), ("log_scale_ne", neon, weights.sum((0, 1)))):
        spread = np.sqrt(marginal @ grid**2 - (marginal @ grid) ** 2)
        assert result.samples[name].mean() == pytest.approx(marginal @ grid, abs=0.2 * spread)
        assert result.samples[name].std() == pytest.approx(spread, rel=0.15)


def test_the_samplers_agree_on_a_galaxy(example):
    options = {"source": "bpass", "element_scales": False, "samples": 300}
    first, second = (cue.fit(example, sampler=sampler, **options) for sampler in ("smc", "dynesty"))
    assert first.log_evidence == pytest.approx(
        second.log_evidence, abs=3 * np.hypot(first.evidence.error, second.evidence.error)
    )
    for name in ("oh_gas", "log_no_gas", "av"):
        assert first.samples[name].mean() == pytest.approx(
            second.samples[name].mean(), abs=0.3 * float(first.samples[name].std())
        )


def test_the_unit_does_not_matter_and_q_follows_from_it(emulator):
    seen = observe(emulator, ["Hbeta", "Halpha", "[OIII]5007"], {}, 53)
    options = {"priors": all_but("gas_logu"), "dereddened": True, "samples": 200}
    bright = cue.fit(dataclasses.replace(seen, to_luminosity=1.0), **options)
    faint = cue.fit(dataclasses.replace(seen, flux=seen.flux / 2**190, error=seen.error / 2**190), **options)
    assert np.array_equal(bright.samples["gas_logu"], faint.samples["gas_logu"])
    assert bright.percentiles()["log_qion"][1] == pytest.approx(53, abs=0.01)
    assert sum(
        10 ** np.float64(bright.samples[f"log_q_{part}"][0] - 53) for part in cue.ionizing.SEGMENTS
    ) == pytest.approx(1, abs=0.15)
    assert "log_qion" not in faint.samples


def test_dust_is_marginalised_even_with_one_balmer_line(emulator):
    seen = observe(emulator, ["Hbeta", "[OIII]5007", "[OII]3727"], {})
    dusty, clean = (cue.fit(seen, priors=all_but("gas_logu"), dereddened=flag, samples=200) for flag in (False, True))
    assert "av" in dusty.free and "av" not in clean.samples
    assert dusty.samples["gas_logu"].std() > clean.samples["gas_logu"].std()


def test_flags(emulator):
    seen = observe(emulator, ["Hbeta", "Halpha", "[OIII]5007", "[OII]3727"], {"gas_logu": -2.5})
    result = cue.fit(seen, priors=all_but("gas_logco") | {"gas_logu": (-3.9, -3.4)}, dereddened=True, samples=100)
    assert {"poor_fit", "edge:gas_logu"} <= set(result.flags)
    assert result.line_ppp[2] < 0.01 and result.within_3_sigma < 0.5


def test_resonant_and_excluded_lines_are_listed(emulator):
    seen = observe(emulator, ["Lya", "CIV1549", "Hbeta", "Halpha", "[OII]3727"], {})
    kept, left_out = select_lines(seen, cue.Settings(exclude=["[OII]3726"]))
    assert (len(kept.lines), list(left_out.values())) == (2, ["resonant", "resonant", "excluded"])
    assert select_lines(seen, cue.Settings.of("paper"))[1] == {}


def test_a_line_that_follows_the_ultraviolet_does_not_carry_an_abundance_with_it(emulator):
    seen = observe(emulator, ["Hbeta", "CIII]1909", "[OIII]5007", "[CI]9850", "OI8446"], {})
    starlit = dataclasses.replace(seen, flux=seen.flux * [1, 1, 1, 0.4, 2.5])  # as Cloudy gives them for real stars
    options = {"priors": all_but("gas_logco"), "samples": 200, "dereddened": True}
    default, plain = (cue.fit(starlit, **options, **own) for own in ({}, {"uv_sensitive": True}))
    assert list(default.left_out.values()) == ["UV-sensitive"] * 2
    assert np.median(default.samples["gas_logco"]) == pytest.approx(DEFAULTS["gas_logco"], abs=0.02)
    assert default.ppp > 0.05 > plain.ppp


def test_a_weak_uv_sensitive_neighbour_does_not_cost_a_strong_line(emulator):
    seen = observe(emulator, ["CIII]1909", "Hbeta"], {})
    kept, left_out = select_lines(seen, cue.Settings(resolving_power=30))
    assert "Al 3 1862.79A" in kept.lines[0] and not left_out


def test_a_resolving_power_blends_the_unlisted_neighbours(emulator):
    seen = observe(emulator, ["Halpha", "[NII]6548", "Hbeta"], {})
    assert select_lines(seen, cue.Settings(resolving_power=200))[0].lines[0] == "H  1 6562.80A+N  2 6583.45A"
    assert select_lines(seen, cue.Settings(resolving_power=2000))[0].lines == seen.lines


def test_priors_of_every_form():
    wave = np.geomspace(1, 1000, 2000)
    priors = {
        "gas_logn": stats.norm(4.9, 0.5),
        "gas_logu": (-3, -2),
        "gas_logz": -0.5,
        "gas_logno": cue.Tied(0.1),
        "av": 1,
    }
    model = Model(["Hbeta"], cue.Settings(source=(wave, wave**1.5), priors=priors))
    values = model.priors.draw(4000, np.random.default_rng(0))
    drawn = values | model.architecture.averages(values)
    assert drawn["gas_logn"].mean() == pytest.approx(stats.truncnorm(-9, 0.2, 4.9, 0.5).mean(), abs=0.02)
    assert (drawn["gas_logu"].min(), drawn["gas_logu"].max()) == pytest.approx((-3, -2), abs=0.01)
    assert (drawn["gas_logno"].mean() - 0.88, drawn["gas_logno"].std()) == pytest.approx((-1.22, 0.1), abs=0.01)
    assert drawn["ionspec_index3"] == pytest.approx(1.5, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dereddend": True}, "Unknown option 'dereddend'"),
        ({"priors": {"gas_logu": (-6, -1)}}, "outside its range, -4.5 to -0.5"),
        ({"priors": {"gas_logu": (-1, -2)}}, "must be a number"),
        ({"priors": {"log_age": 6.5}}, "no parameter 'log_age'"),
        ({"model": "loc", "source": "free"}, "needs a family"),
        ({"exclude": ["[OIII]1234"]}, "Unknown line"),
    ],
)
def test_mistakes(example, options, message):
    with pytest.raises(ValueError, match=message):
        cue.fit(example, **options)


def test_a_result_is_saved_whole_and_never_overwritten(example_fit, tmp_path):
    example_fit.save(tmp_path / "result")
    again = cue.load_result(tmp_path / "result")
    assert (repr(again), again.settings, again.row()) == (repr(example_fit), example_fit.settings, example_fit.row())
    assert again.weights == cue.Emulator().digest
    assert again.summary().loc["oh_gas"]["p50"] == again.row()["oh_gas_p50"]
    with pytest.raises(FileExistsError):
        example_fit.save(tmp_path / "result")


def test_a_name_stays_text_in_a_notebook(example_fit):
    named = dataclasses.replace(example_fit, observation=dataclasses.replace(example_fit.observation, name="<b>"))
    assert "&lt;b&gt;" in named._repr_html_()


def test_a_forecast_matches_a_fit(emulator):
    names, theta = ["Hbeta", "Halpha", "[OIII]5007", "[OIII]4363", "[OII]3727", "[NII]6584"], {"gas_logz": -0.7}
    forecast = cue.forecast(theta, names, [50] * 6, targets=["gas_logno"])
    result = cue.fit(observe(emulator, names, theta), dereddened=True, samples=200)
    assert forecast.errors["gas_logno"] == pytest.approx(result.samples["gas_logno"].std(), rel=0.5)
    assert max(forecast.worth, key=forecast.worth.get) == "[NII]6584"
    assert next(iter(cue.forecast(theta, names, 1000, targets=["gas_logco"]).next_lines)).startswith("C ")


def test_an_absorbed_sulphur_line_does_not_carry_the_oxygen_abundance_with_it(emulator):
    names = ["[OII]3727", "[OIII]4363", "Hbeta", "[OIII]5007", "[SIII]6312", "[SII]6725", "[SIII]9069"]
    seen = observe(emulator, names, {"gas_logz": -0.6})
    absorbed = dataclasses.replace(seen, flux=seen.flux * [1, 1, 1, 1, 1, 1, 0.6])
    options = {"priors": all_but("gas_logz", "gas_logu", "ionspec_index4", "ionspec_logLratio3"), "samples": 200}
    guarded, plain = (cue.fit(absorbed, dereddened=True, **options, **own) for own in ({}, {"telluric": 0}))
    assert np.median(guarded.samples["gas_logz"]) == pytest.approx(-0.6, abs=0.05)
    assert guarded.ppp > 0.05 > plain.ppp
