import dataclasses

import numpy as np
import pytest

import cue
from cue.inference.results import Evidence


def test_the_decision_tree(example_fit):
    cases = {"a": (0, 0.5), "b": (0, 0.001), "c": (-1, 0.999), "d": (-9, 0.5), "e": (5, 0.5)}
    fits = {
        name: dataclasses.replace(example_fit, evidence=Evidence(log, 0), ppp=ppp) for name, (log, ppp) in cases.items()
    }
    table = cue.compare(fits, {"a": 2, "e": 0})
    assert list(table["verdict"]) == ["keep", "underfits", "overfits", "disfavoured", "implausible"]
    assert table["log_bayes_factor"][1] == pytest.approx(-np.log(2))
    assert table["probability"][0] == pytest.approx(2 / (3 + np.exp(-1) + np.exp(-9)))


def test_fits_to_other_lines_do_not_compare(example_fit):
    fewer = dataclasses.replace(example_fit, observation=example_fit.observation.where([True, True]))
    with pytest.raises(ValueError, match="the same lines"):
        cue.compare({"all": example_fit, "fewer": fewer})
