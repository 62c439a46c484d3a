import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster
from filelock import FileLock

from cue.parallel import open_executor
from cue.parameters import PAPER_RANGE, within
from cue.training import archive, campaign, cloudy, design
from cue.training.campaign import planned_jobs, run_campaign


def run(folder, fast, pairs=0, **options):
    with ThreadPoolExecutor(2) as executor:
        return run_campaign(folder, planned_jobs(folder, fast, pairs, 0, 0), executor, 2, **options)


def test_shards_are_append_only_and_pairs_share_parameters(stand_in, tmp_path):
    assert run(tmp_path, 3) == {"ok": 3}
    first = {path: path.read_bytes() for path in tmp_path.glob("*.npz")}
    assert run(tmp_path, 5, pairs=2) == {"ok": 4}
    assert all(path.read_bytes() == content for path, content in first.items())
    (setup, fast), (_, paper) = archive.read(tmp_path, "fast"), archive.read(tmp_path, "paper")
    assert (setup["cloudy"], fast.row.tolist()) == ("22.00", [0, 1, 2, 3, 4])
    assert np.array_equal(paper.theta, fast.theta[:2])


def test_both_decks_are_sealed_by_cloudy_time(stand_in, tmp_path, monkeypatch):
    real = cloudy.run
    monkeypatch.setattr(cloudy, "run", lambda *job: real(*job) | {"seconds": campaign.SHARD_SECONDS / 2})
    with ThreadPoolExecutor(1) as executor:
        run_campaign(tmp_path, planned_jobs(tmp_path, 2, 2, 0, 0), executor, 1)
    for deck in ("fast", "paper"):
        assert sorted(archive.read_shard(path)[1].row.tolist() for path in archive.shards(tmp_path, deck)) == [[0], [1]]


@pytest.mark.parametrize(
    ("mode", "cause"), [("fail", "failed: PROBLEM DISASTER - no luck"), ("hang", "timed out after 0.3 s")]
)
def test_a_failure_is_recorded_and_never_used(stand_in, tmp_path, mode, cause):
    (stand_in / "mode").write_text(mode)
    run(tmp_path, 1, limit=0.3 if mode == "hang" else 60)
    runs = archive.read(tmp_path, "fast")[1]
    assert (runs.status.tolist(), len(runs.usable("train"))) == ([cause], 0)


def test_other_atomic_data_are_never_mixed_in(stand_in, tmp_path):
    run(tmp_path, 1)
    (stand_in / "stout/o_3.coll").write_text("new collision strengths")
    with pytest.raises(ValueError, match="different set-ups .atomic_data"):
        run(tmp_path, 2)


def start(folder):
    words = f"campaign --runs {folder} --fast 8 --pairs 0 --tests 0 --wide 0 --jobs 2".split()
    command = [sys.executable, "-c", "from cue.cli import main; main()", *words]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def test_a_killed_campaign_takes_cloudy_and_its_files_along(stand_in, tmp_path):
    (stand_in / "mode").write_text("hang")
    with start(tmp_path) as process:
        while sum(bool(path.read_text()) for path in stand_in.glob("*.running")) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    running = {path: Path(path.read_text()) for path in stand_in.glob("*.running")}
    deadline = time.monotonic() + 10
    while any(folder.exists() for folder in running.values()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert len(running) == 2
    for path, folder in running.items():
        with FileLock(path, timeout=5):  # which the stand-in holds while it lives
            assert not folder.exists()


def test_a_killed_campaign_loses_only_the_runs_in_flight(stand_in, tmp_path):
    (stand_in / "mode").write_text("slow")
    with start(tmp_path) as process:
        while len(archive.shards(tmp_path, "fast")) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    kept = len(archive.shards(tmp_path, "fast"))
    assert 2 <= kept < 8
    assert run(tmp_path, 8) == {"ok": 8 - kept}
    assert sum(len(archive.read_shard(path)[1]) for path in archive.shards(tmp_path, "fast")) == 8


def test_on_a_dask_cluster(stand_in, tmp_path):
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster,
        open_executor(scheduler=cluster.scheduler_address) as (executor, workers),
    ):
        assert run_campaign(tmp_path, planned_jobs(tmp_path, 3, 0, 1, 0), executor, workers) == {"ok": 4}
    assert workers == 2


def test_the_design():
    assert within(design.design("train")).all() and within(design.design("test"), PAPER_RANGE).all()
    assert not within(design.design("wide"), PAPER_RANGE).all(1).any()
    plan = design.plan(12000, 400, 200, 60)
    assert len(set(plan)) == 12660
    assert sum(job[1] == "test" for job in plan[:6330]) == pytest.approx(100, abs=2)


def test_only_later_training_rows_favour_hard_sources():
    theta = design.design("train")[:20000]
    hard = design.is_hard(theta)
    assert hard[6000::3].all()
    assert len(np.unique(theta[6000:, :7], axis=0)) == 14000
    for plain in (hard[:6000], hard[6001::3], design.is_hard(design.design("test"))):
        assert 0.1 < plain.mean() < 0.2


def test_the_archive_is_small_and_keeps_test_runs_apart(root, fast_runs, paper_runs):
    assert sum(path.stat().st_size for path in root.glob("data/runs/*.npz")) < 2000 * (len(fast_runs) + len(paper_runs))
    trained = {tuple(theta) for theta in fast_runs.usable("train").theta}
    assert trained.isdisjoint(map(tuple, paper_runs.usable("test", "wide").theta))
