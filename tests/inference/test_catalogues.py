import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

import cue
from cue.inference.catalogues import result_path
from cue.parameters import PARAMETERS

OPTIONS = {"priors": {p.name: p.default for p in PARAMETERS if p.name != "gas_logu"}, "samples": 50, "progress": False}


@pytest.fixture(scope="module")
def catalogue():
    lines = {"Hb": [1, 1, 1, 1, 1], "OIII_5007": [1, "oops", 2, 3, None], "NeIII_3869": [None, None, 0.2, None, None]}
    return cue.read_lines({"name": ["a", "bad", "=c", "../a", "one line"], **lines}, relative_error=0.1)


@pytest.fixture(scope="module")
def done(catalogue, tmp_path_factory):
    return cue.fit_catalogue(catalogue, tmp_path_factory.mktemp("fit"), jobs=1, **OPTIONS)


def test_the_summary_has_every_row_and_a_bad_one_costs_only_itself(catalogue, done):
    rows = list(csv.DictReader(done.summary.read_text().splitlines()))
    assert [row["object"] for row in rows] == ["a", "bad", "'=c", "../a", "one line"]
    assert (done.fitted, list(done.failed)) == (3, [1, 4])
    assert "oops" in rows[1]["flags"] and rows[1]["oh_gas_p50"] == ""
    assert {"mean_logu_p16", "log_no_gas_p84", "log_evidence", "ppp"} < set(rows[0])
    alone = cue.fit(catalogue[3], priors=OPTIONS["priors"], samples=50)
    assert cue.load_result(result_path(done.summary.parent, 3, "../a")).row() == alone.row()
    assert float(rows[3]["gas_logu_p50"]) == pytest.approx(alone.row()["gas_logu_p50"], abs=1e-4)
    assert len(list(done.summary.parent.glob("results/*"))) == 3


def test_workers_and_clusters_change_nothing(catalogue, done, tmp_path):
    assert (
        cue.fit_catalogue(catalogue, tmp_path / "two", jobs=2, **OPTIONS).summary.read_text()
        == done.summary.read_text()
    )
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as cluster:
        spread = cue.fit_catalogue(catalogue, tmp_path / "dask", scheduler=cluster.scheduler_address, **OPTIONS)
    assert spread.summary.read_text() == done.summary.read_text()


def test_a_killed_run_resumes_with_only_the_missing_rows(catalogue, done, tmp_path):
    record = (done.summary.parent / "fits.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "fits.jsonl").write_text("".join(record[:4]) + record[4][:20])

    class Counting(ThreadPoolExecutor):
        count = 0

        def submit(self, *arguments):
            self.count += 1
            return super().submit(*arguments)

    with Counting(1) as executor:
        resumed = cue.fit_catalogue(catalogue, tmp_path, executor=executor, **OPTIONS)
    assert (executor.count, resumed.summary.read_text()) == (2, done.summary.read_text())


def test_results_are_never_mixed_or_overwritten(catalogue, done, tmp_path):
    before = done.summary.read_text()
    with pytest.raises(ValueError, match="seed was 0, and is now 1"):
        cue.fit_catalogue(catalogue, done.summary.parent, seed=1, **OPTIONS)
    with pytest.raises(ValueError, match="table was"):
        cue.fit_catalogue(catalogue[:2], done.summary.parent, **OPTIONS)
    assert done.summary.read_text() == before
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(FileExistsError):
        cue.fit_catalogue(catalogue, tmp_path, **OPTIONS)


EXACT_TIES = {"gas_logno": cue.Tied(0.0), "gas_logco": cue.Tied(0.0)}


@pytest.mark.parametrize(("version", "implied"), [(1, {"telluric": 0, "priors": EXACT_TIES}), (2, {})])
def test_an_older_folder_resumes_with_the_settings_that_it_implied(version, implied, root, tmp_path, monkeypatch):
    (tmp_path / "fits.jsonl").write_bytes((root / f"tests/fixtures/catalogue_v{version}.jsonl").read_bytes())
    monkeypatch.setattr(cue.Emulator, "digest", "ab7363acf7a5")
    monkeypatch.setattr("cue.inference.model.shipped_emulator", cue.Emulator)
    fluxes = {"Hbeta": [100, 100], "Hbeta_err": [4, 4], "[NII]6584": [30, 60], "[NII]6584_err": [3, 4]}
    table = cue.read_lines({"object": ["a", "b"], **fluxes})
    options = {"model": "loc", "samples": 50, "keep_samples": False, "dereddened": True, "progress": False}
    with pytest.raises(ValueError, match="uv_sensitive was True") as refusal:
        cue.fit_catalogue(table, tmp_path, **options)
    assert ("telluric was 0.0" in str(refusal.value)) == (version == 1)
    summary = cue.fit_catalogue(table, tmp_path, uv_sensitive=True, **implied, **options).summary
    assert [row["object"] for row in csv.DictReader(summary.read_text().splitlines()) if row["ppp"]] == ["a", "b"]
