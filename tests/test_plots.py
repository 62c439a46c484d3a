import dataclasses

import numpy as np
import pytest

import cue


def test_corner_shows_the_medians(example_fit):
    figure = cue.plots.corner(example_fit, ["oh_gas", "av"], truths={"av": 0.6})
    assert f"{np.median(example_fit.samples['oh_gas']):.2f}" in figure.axes[0].get_title()
    assert figure.axes[3].get_xlabel() == "$A_V$"
    with pytest.raises(ValueError, match="'metallicity' does not vary"):
        cue.plots.corner(example_fit, ["metallicity"])


def test_the_spectrum_has_one_ionizing_photon_per_second(example_fit):
    wave, flux = cue.plots.ionizing_spectrum(example_fit).axes[0].lines[0].get_data()
    assert np.trapezoid(flux, np.log(wave)) / 6.626e-27 == pytest.approx(1, abs=0.2)


def test_lines_are_labelled_and_names_stay_text(example_fit):
    named = dataclasses.replace(example_fit, observation=dataclasses.replace(example_fit.observation, name=r"$\oops$"))
    figure = cue.plots.lines(named)
    figure.canvas.draw()
    assert "O II 3726+3729" in [label.get_text() for label in figure.axes[1].get_xticklabels()]
