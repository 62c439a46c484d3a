import numpy as np
import pytest

import cue
from cue import storage
from cue.inference.model import Model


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


@pytest.mark.parametrize(("version", "digest"), [(1, "1fc33234ccb7"), (2, "6ca9f8cd29de")])
def test_weights_of_each_version_predict_what_they_did(root, version, digest):
    emulator = cue.Emulator(root / f"tests/fixtures/weights_v{version}.npz")
    assert emulator.lines({}, ["Hbeta", "[OIII]5007"]) == pytest.approx(emulator.weights.provenance["lines"], rel=1e-4)
    assert emulator.digest == digest


def test_only_weights_from_version_2_on_know_which_clouds_are_hard(root):
    first, second = (cue.Emulator(root / f"tests/fixtures/weights_v{version}.npz") for version in (1, 2))
    clouds = {"gas_logu": [-4.4, -2.5], "gas_logz": [0.4, -1]}
    assert first.line_errors(clouds, "Hbeta")[:, 0] == pytest.approx([first.weights.errors[0, cue.lines.HBETA]] * 2)
    hard, easy = second.line_errors(clouds, "Hbeta")[:, 0]
    assert hard > 1.5 * easy
    model = Model(["Hbeta"], cue.Settings(dereddened=True), second)
    values = dict(zip(cue.parameters.NAMES, cue.parameters.as_array(clouds).T, strict=True))
    assert model.members_at(values)[1][:, 0] == pytest.approx([hard, easy], rel=1e-4)
