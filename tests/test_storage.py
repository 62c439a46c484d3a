import numpy as np
import pytest

import cue
from cue import storage


def test_a_failed_write_leaves_the_old_file(tmp_path):
    storage.save(tmp_path / "a.npz", "runs", {}, {"x": [1]})
    with pytest.raises(ValueError, match="pickle"):
        storage.save(tmp_path / "a.npz", "runs", {}, {"x": np.array([object()])})
    assert storage.load(tmp_path / "a.npz", "runs")[1]["x"] == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_wrong_later_and_damaged_files_are_named(tmp_path):
    storage.save(tmp_path / "later.npz", "weights", {"version": 99}, {})
    (tmp_path / "text.npz").write_text("hello")
    for name, kind, message in [
        ("later", "weights", "Upgrade"),
        ("later", "runs", "not 'runs'"),
        ("text", "runs", "damaged"),
    ]:
        with pytest.raises(ValueError, match=message):
            storage.load(tmp_path / f"{name}.npz", kind)


def test_a_result_of_version_1_opens_whole(root):
    result = cue.load_result(root / "tests/fixtures/fit_result_v1.npz")
    assert (result.observation.name, result.free) == ("version 1", ["gas_logz", "av"])
    assert result.observation.flux.tolist() == [100, 300, 320]
    assert result.settings["seed"] == 7 and result.predicted.shape == (3, 3)
    assert len(result.samples["oh_gas"]) == len(result.samples["av"]) > 100


def test_weights_of_version_1_predict_what_they_did(root):
    emulator = cue.Emulator(root / "tests/fixtures/weights_v1.npz")
    assert emulator.lines({}, ["Hbeta", "[OIII]5007"]) == pytest.approx(emulator.weights.provenance["lines"], rel=1e-4)
