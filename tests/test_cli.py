import csv
import io
import sys

import pytest

from cue import cli


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(*words):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["cue", *words])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_predict_gives_what_python_gives(run, emulator):
    code, out, _ = run(
        "predict", "--gas-logu", "-2", "--ionspec-loglratio1", "2", "--line", "Halpha", "--log-qion", "53"
    )
    (row,) = csv.DictReader(io.StringIO(out))
    expected = emulator.lines({"gas_logu": -2, "ionspec_logLratio1": 2}, "Halpha", 53)[0]
    assert (code, row["line"], float(row["luminosity"])) == (0, "H  1 6562.80A", pytest.approx(expected, rel=1e-5))


@pytest.mark.parametrize(
    "text",
    [
        "name,gas_logu,log_qion\n=a,-2.5,50\nb,-3,51\n",
        "My grid\n\nName;Gas logU;LOG_QION;Note\n=a;-2,5;50;\n\nb;-3;51;old\n",
    ],
)
def test_predict_takes_a_table_of_clouds(run, tmp_path, emulator, text):
    (tmp_path / "clouds.csv").write_text(text)
    rows = list(csv.reader(io.StringIO(run("predict", "clouds.csv", "--gas-logz", "-1", "--line", "Hbeta")[1])))
    expected = emulator.lines({"gas_logu": [-2.5, -3], "gas_logz": -1}, "Hbeta", [50, 51])[:, 0]
    assert [row[0] for row in rows] == ["object", "'=a", "b"]
    assert [float(row[1]) for row in rows[1:]] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gas_logu,gas_logO\n-2,0\n", "'gas_logO' is unknown"),
        ("gas_logu,gas_logn\n-2,2\n-2,\n", "row 2: gas_logn has no value"),
        ("gas_logu,gas_logn\n-2,100\n", "outside its range"),
        ("gas_logu\n-2\n", "two columns or more"),
    ],
)
def test_predict_refuses_a_bad_table_of_clouds(run, tmp_path, text, cause):
    (tmp_path / "clouds.csv").write_text(text)
    assert cause in run("predict", "clouds.csv", "-o", "out.csv")[0]
    assert not (tmp_path / "out.csv").exists()


def test_predict_keeps_an_existing_file(run, tmp_path):
    assert run("predict", "--continuum", "-o", "c.csv")[0] == 0
    assert "--overwrite" in run("predict", "-o", "c.csv")[0]
    assert (tmp_path / "c.csv").read_text().startswith("wave,luminosity\n")


def test_read_reads_its_own_output(run, tmp_path):
    (tmp_path / "t.csv").write_text("id,Ha,Ha_err,Hb,Hb_err,mass\n007,3,0.1,<1,,9.5\n")
    _, out, err = run("read", "t.csv")
    assert out.splitlines()[:2] == ["object,line,flux,error,upper_limit", "007,H  1 6562.80A,3,0.1,False"]
    assert "mass" in err
    (tmp_path / "again.csv").write_text(out)
    assert run("read", "again.csv")[1] == out


def test_fit_with_dynesty_draws_a_corner_plot(run, tmp_path):
    (tmp_path / "galaxy.csv").write_text(run("example")[1])
    fixed = [
        "--prior",
        "gas_logco=0.5",
        "--prior",
        "gas_logn=2.3",
        "--prior",
        "gas_logno=tied:0.3",
        "--prior",
        "log_age=6,6.7",
    ]
    excluded = [word for line in ("NeIII", "ArIII", "SII", "SIII6312", "SIII9069") for word in ("--exclude", line)]
    code, out, _ = run(
        "fit",
        "galaxy.csv",
        "-o",
        "out",
        "--sampler",
        "dynesty",
        "--samples",
        "50",
        "--source",
        "bpass",
        *fixed,
        *excluded,
    )
    (row,) = csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines())
    assert (code, row["object"], float(row["oh_gas_p50"])) == (0, "galaxy", pytest.approx(8.1, abs=0.15))
    assert (tmp_path / "out/results/000000_galaxy_corner.png").stat().st_size > 10000
    assert "oh_gas" in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict", "--gas-logu", "2"], "gas_logu = 2 is outside its range"),
        (["read", "absent.csv"], "absent.csv"),
        (["fit", "t.csv", "-o", "out", "--prior", "gas_logq=1"], "no parameter 'gas_logq'"),
        (["fit", "t.csv", "-o", "out", "--prior", "av=low"], "A prior is"),
        (["fit", "t.csv", "-o", "out", "--model", "two"], "model must be"),
        (["campaign", "--fast", "1", "--jobs", "1"], "nublado.org"),
        (["train", "--runs", "."], "holds no runs"),
    ],
)
def test_mistakes_give_one_message_and_leave_nothing(run, tmp_path, monkeypatch, words, message):
    monkeypatch.delenv("CLOUDY_EXE", raising=False)
    (tmp_path / "t.csv").write_text("line,flux,error\nHa,3,0.1\nHb,1,0.1\n")
    assert message in run(*words)[0]
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_fit_takes_a_spectrum_and_draws_each_objects_figures(run, tmp_path):
    (tmp_path / "t.csv").write_text("name,Hb,Hb_err,OIII5007,OIII5007_err\na,1,0.1,3,0.1\nb,1,0.1,1,0.1\n")
    (tmp_path / "s.csv").write_text("Wave;Fnu\n" + "".join(f"{wave};{wave**2}\n" for wave in range(10, 1000, 10)))
    fixed = [word for name in ("logn=2", "logz=0", "logno=0", "logco=0") for word in ("--prior", f"gas_{name}")]
    assert run("fit", "t.csv", "-o", "out", "--source", "s.csv", "--samples", "50", "--plots", *fixed)[0] == 0
    rows = list(csv.DictReader((tmp_path / "out/summary.csv").read_text().splitlines()))
    assert [float(row["ionspec_index3_p50"]) for row in rows] == pytest.approx([2, 2], abs=0.01)
    assert len(list(tmp_path.glob("out/results/*.png"))) == 6
