import os

import numpy as np
import pytest

from cue.ionizing import power_law
from cue.training import archive, cloudy, decks

needs_cloudy = pytest.mark.skipif("CLOUDY_EXE" not in os.environ, reason="needs Cloudy, which CLOUDY_EXE names")


def row_of(runs, row):
    return runs[(runs.split == "train") & (runs.row == row)]


def assert_reproduces(result, stored):
    run = archive.Runs.of([result | {"split": "train", "row": 0, "theta": stored.theta[0], "source": ""}])
    seen = stored.log_lines > stored.log_lines[0, 9] - 15
    assert 10 ** (run.log_lines[seen] - stored.log_lines[seen]) == pytest.approx(1, abs=1e-3)
    assert 10 ** (run.log_continuum - stored.log_continuum) == pytest.approx(1, abs=1e-3)
    assert (run.te, run.thickness) == (pytest.approx(stored.te, rel=1e-3), pytest.approx(stored.thickness, rel=1e-3))
    assert run.enclosed == pytest.approx(stored.enclosed, abs=3e-3)


def test_recorded_output_parses_to_the_starting_archive(stand_in, fast_runs):
    assert_reproduces(cloudy.parse(stand_in / "model") | {"status": "ok", "seconds": 0}, row_of(fast_runs, 1))


@needs_cloudy
def test_cloudy_reproduces_the_starting_archive(fast_runs):
    assert_reproduces(cloudy.run("fast", row_of(fast_runs, 7).theta[0]), row_of(fast_runs, 7))


@needs_cloudy
def test_a_tabulated_spectrum_lights_the_cloud_as_its_power_law_does(fast_runs):
    stored, wave = row_of(fast_runs, 7), np.geomspace(1, 1e4, 20000)
    result = cloudy.run("fast", stored.theta[0], (wave, power_law(stored.theta[0], wave, 50)))
    bright = stored.log_lines[0] > stored.log_lines[0, 9] - 2
    assert result["log_lines"][bright] == pytest.approx(stored.log_lines[0, bright], abs=0.01)


def test_the_paper_deck_is_the_recorded_one(outside_data, paper_runs):
    theta, examples = row_of(paper_runs, 1).theta[0], outside_data("cloudy/examples")
    recorded = (examples / "paper.in").read_text().replace('"paper.', '"model.')
    assert sorted(decks.write_deck("paper", theta).splitlines()) == sorted(recorded.splitlines())
    assert decks.write_spectrum(*decks.power_law_table(theta)) == (examples / "paper.sed").read_text()


def test_the_decks_are_those_of_the_archive(root):
    for deck in decks.DECKS:
        assert archive.read_shard(archive.shards(root / "data/runs", deck)[0])[0]["deck_digest"] == decks.fingerprint(
            deck
        )


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (" Cloudy ends: 80 zones, 1 caution\n [Stop in cdMain, Cloudy exited OK]", "ok"),
        (
            " C-Iterate to convergence did not converge in 5 iterations.\n Cloudy exited OK",
            "not converged: out of iterations",
        ),
        (" W-Calculation stopped because default number of zones reached.\n warnings", "not converged: out of zones"),
        (" PROBLEM DISASTER  negative density\n something went wrong", "failed: PROBLEM DISASTER negative density"),
    ],
)
def test_verdicts(log, expected):
    assert cloudy.verdict(log) == expected
