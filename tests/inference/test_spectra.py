import pytest

from cue.inference.spectra import read_spectrum


@pytest.mark.parametrize(
    "text",
    [
        "100.5 1e-3\n900 2.5\n",
        "# A burst of 3 Myr\n# lambda (A)  L_nu (erg/s/Hz)\n 100.5\t1e-3  # faint\n\n900\t2.5\n",
        "\ufeffwave,fnu\r\n100.5,0.001\r\n900,2.5\r\n",
        '2 Myr burst,\n"wave","flux"\n"100.5", "1.0D-3"\n,\n900, 2.5\n',
        "#Z=0.002, 3\nF_nu,wave\n0.001,100.5\n2.5,900\n",
        "Wavelength;Flux;\n100,5;1,0E-03;\n900;2,5;\n",
    ],
)
def test_a_spectrum_reads_however_it_was_saved(tmp_path, text):
    (tmp_path / "s.txt").write_text(text, encoding="utf-8")
    assert [part.tolist() for part in read_spectrum(tmp_path / "s.txt")] == [[100.5, 900], [0.001, 2.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wave,f_lambda\n100,1\n", "'f_lambda'"),
        ("wave flux\nAngstrom erg/s/cm2/A\n100 1\n", "'/A'"),
        ("wave (nm),fnu\n100,1\n", "'nm'"),
        ("wave nuLnu\n100 1\n", "'nuLnu'"),
        ("wave log_fnu\n100 1\n", "'log_fnu'"),
        (",wave,fnu\n0,100,1\n", "has 3 values"),
        ("100,1\n200,high\n", "'high' in the column 'F_nu'"),
        ("wave,fnu\nabout 100,1\n200,1\n", "'about 100' in the column 'wave'"),
        ("100,1\n#DIV/0!,1\n", "'#DIV/0!'"),
        ("wave,fnu\n", "No row of numbers"),
    ],
)
def test_a_spectrum_that_could_mislead_is_refused(tmp_path, text, cause):
    (tmp_path / "s.txt").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_spectrum(tmp_path / "s.txt")
