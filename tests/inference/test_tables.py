import io

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st

from cue import read_lines
from cue.inference import sheets
from cue.labels import name_of, resolve

HA, HB, O3 = "H  1 6562.80A", "H  1 4861.32A", "O  3 5006.84A"
WIDE = "name,Ha,Ha_err,Hb,Hb_err\nA 1,3.5,0.25,1.25,0.5\nB,7.5,0.5,,\n"
EXPECTED = {"A 1": {HA: (3.5, 0.25), HB: (1.25, 0.5)}, "B": {HA: (7.5, 0.5)}}


def contents(catalogue):
    return {
        seen.name: {line: ("<", flux, error) if limit else (flux, error) for line, flux, error, limit in seen.rows()}
        for seen in catalogue
    }


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_lines(tmp_path / "table.txt", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace(",", "\t"),
        WIDE.replace(",", " | "),
        WIDE.replace(",", ";").replace(".", ","),
        "\ufeff" + WIDE.replace("\n", "\r\n"),
        WIDE.replace("name,Ha,Ha_err,Hb,Hb_err", "NAME,HALPHA_FLUX,HALPHA_FLUX_ERR,HBETA_FLUX,HBETA_FLUX_ERR"),
        WIDE.replace("name,Ha,Ha_err,Hb,Hb_err", "ID,F(Hα),e_F(Hα),F4861,e_F4861"),
        WIDE.replace("name,Ha,Ha_err,Hb,Hb_err", ",Ha (erg/s),err_Ha (erg/s),Hb (erg/s),eHb (erg/s)"),
        "Table 2: Halpha fluxes of 2 galaxies,,,,\n,,,,\n\n" + WIDE + ",,,,\n\n",
        "# Halpha and Hbeta were measured\n# " + WIDE + "# end\n",
        WIDE + "name,Ha,Ha_err,Hb,Hb_err\n",
        WIDE.replace(",,", ",-99,-99"),
        WIDE.replace(",,", ",0,0"),
        WIDE.replace(",,", ",NaN,--"),
        WIDE.replace(",,", ""),
        'name,Ha,Ha_err,Hb,Hb_err,remark\nA 1,3.5,0.25,1.25,0.5,"two\nlines"\nB,7.5,0.5,,,\n',
        'name  Ha  Ha_err  Hb  Hb_err\n-----  ---  ---  --- ---\n"A 1"  3.5  0.25  1.25  0.5\nB  7.5  0.5  nan  nan\n',
        "name,Ha,Hb\nA 1,3.5 ± 0.25,1.25+/-0.5\nB,7.5±0.5,...\n",
        "name,Ha,Ha_ivar,Ha_sigma,Hb,Hb_err_lo,Hb_err_hi\nA 1,3.5,16,80,1.25,-0.25,0.75\nB,7.5,4,90,,,\n",
        "object,line,flux,error\nA 1,Halpha,3.5,0.25\nB,Halpha,7.5,0.5\nA 1,H1_4861A,1.25,0.5\n",
        "Galaxy;Ion;Wavelength;Flux;Flux error;EW\nA 1;H I;6564.6;3.5;0.25;99\n"
        ";Hbeta;4862.7;1.25;0.5;20\nB;H I;6564.6;7.5;0.5;80\n",
    ],
)
def test_a_table_as_users_save_it(read, text):
    assert contents(read(text)) == EXPECTED


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "xml"])
def test_astropy_files_and_tables_in_memory(tmp_path, suffix):
    table = Table.read(WIDE, format="ascii.csv")
    table.write(tmp_path / f"t.{suffix}", format="votable" if suffix == "xml" else None)
    frame = pd.read_csv(io.StringIO(WIDE))
    for source in (tmp_path / f"t.{suffix}", table, frame, frame.set_index("name"), frame.to_dict("list")):
        assert contents(read_lines(source)) == EXPECTED


def test_one_object_by_lines(read):
    expected = {HA: (3.5, 0.25), O3: (2, 0.5)}
    assert contents(read("line flux error\nHalpha 3.5 0.25\n[O III] 5007 2 0.5\n")) == {"table": expected}
    assert contents(read("line\xa0flux error\nHalpha\xa03.5 0.25\nO3_5007A 2 0.5\n")) == {"table": expected}
    assert contents(read("wavelength,flux,sigma\n6563,3.5,0.25\n5007,2,0.5\n")) == {"table": expected}
    assert read('Ha,Ha_err\n"1,300.5",2\n')[0].flux[0] == 1300.5
    assert contents(read_lines({"Halpha": (3.5, 0.25), "[OIII]5007": (2, 0.5)})) == {"1": expected}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Ha,Ha_err,Hb,Hb_err\n9,1,<3,\n", {}),
        ("Ha,Ha_err,Hb,Hb_err,Hb_ul\n9,1,3,1,True\n", {}),
        ("Ha,Ha_err,Hb,Hb_err,Hb_limit\n9,1,,,3\n", {}),
        ("FHa,e_FHa,l_FHb,FHb,e_FHb\n9,1,<,3,\n", {}),
        ("Ha,Ha_err,Hb,Hb_err\n9,1,3,-1\n", {"limit_marker": -1}),
        ("id,line,flux,flux_up,flux_unc\n1,Ha,9,,1\n1,Hb,,3,1\n", {}),
    ],
)
def test_upper_limits(read, text, options):
    assert contents(read(text, **options)) == {"1": {HA: (9, 1), HB: ("<", 3, 1)}}


def test_a_negative_flux_is_a_measurement(read):
    assert contents(read("Ha,Ha_err,Hb,Hb_err\n-9,4,-0.5,-0.25\n")) == {"1": {HA: (-9, 4), HB: (-0.5, 0.25)}}


@pytest.mark.parametrize(
    "name",
    ["Hb_EW", "EW_Hb", "EWHb", "Hb_cont", "OIII/Hb", "NII_Ha", "log_Hb", "cHb", "N2", "O32", "Hb (Angstrom)", "Hb_z"],
)
def test_other_quantities_are_listed_and_never_read(read, name):
    catalogue = read(f"id,Ha,Ha_err,{name},{name}_err\n1,3,1,50,5\n")
    assert catalogue.lines == [HA]
    assert name in catalogue.notes[-1]


def test_a_line_width_is_not_an_error(read):
    with pytest.raises(ValueError, match="no errors"):
        read("Ha_flux,Ha_sigma,Hb_flux,Hb_sigma\n3,80,1,80\n")
    assert contents(read("Ha_flux,Ha_sigma\n3,80\n", relative_error=0.5)) == {"1": {HA: (3, 1.5)}}


def test_the_rule_for_a_line_or_a_blend_is_shown(read):
    alone, beside = read("OII_3727,Hb\n2,1\n", relative_error=0.1), read("OII_3727,OII_3729\n2,1\n", relative_error=0.1)
    assert "OII_3727 was read as O  2 3726.03A+O  2 3728.81A." in alone.notes
    assert beside.lines == ["O  2 3726.03A", "O  2 3728.81A"]
    assert read("OII_3726,OII_3729,OII_3727\n2,1,3\n", relative_error=0.1).lines == beside.lines


def test_a_tied_doublet_counts_once():
    rng = np.random.default_rng(0)
    strong, errors = rng.uniform(30, 90, 8), {"NII_6548_err": np.ones(8), "NII_6584_err": np.ones(8)}
    assert len(read_lines({"NII_6548": strong / 3, "NII_6584": strong} | errors).lines) == 1
    assert len(read_lines({"NII_6548": rng.normal(strong / 3), "NII_6584": strong} | errors).lines) == 2
    assert len(read_lines({"NII_6548": (10, 1), "NII_6584": (30, 3)}).lines) == 2


def test_options_state_what_the_file_does_not(read):
    catalogue = read(
        "id,[OIII],e_[OIII],Ha,e_Ha\nx,5,1,3,1\n", rename={"[OIII]": "[OIII]5007"}, ignore="*Ha", hbeta=100
    )
    assert contents(catalogue) == {"x": {O3: (5, 1), HB: (100, 1)}}
    pyneb = "LINE A\nO3_5007A 400\nO3_5007Ae 0.05\n"
    assert contents(read(pyneb, fractional_errors=True)) == {"A": {O3: (400, 20)}}


def test_units_and_distances():
    table = Table({"Ha": [3.0] * u.W / u.m**2, "Ha_err": [500.0] * u.erg / u.s / u.cm**2})
    (seen,) = read_lines(table, distance=10)
    assert seen.error[0] == pytest.approx(0.5)
    assert seen.to_luminosity == pytest.approx(1e3 * 4 * np.pi * 3.0857e25**2, rel=1e-4)
    (near,) = read_lines({"z": 0.001, "Ha": 3, "Ha_err": 1}, unit="1e-17 erg/(s cm2)")
    assert near.to_luminosity == pytest.approx(1e-17 * 4 * np.pi * (299.79 / 67.66 * 3.0857e24) ** 2, rel=3e-3)
    with pytest.raises(ValueError, match="needs the fluxes' unit"):
        read_lines({"Ha": (3, 1)}, redshift=2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("C,3,abc,1,1", "'abc' in the column 'Ha_err'"), ("C,3,1,1,1,7,8", "7 values"), ("C,3,-1,1,1", "limit_marker")],
)
def test_a_bad_row_costs_only_itself(read, row, cause):
    catalogue = read(WIDE + row)
    assert contents(catalogue) == EXPECTED | {"C": {}}
    assert cause in catalogue[2].problem and cause in repr(catalogue)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No header"),
        ("Halpha 3 0.1\nHbeta 1 0.1\n", "No header"),
        ("id,mass\n1,9.5\n", "No column holds a line's flux"),
        ("Ha,Hb\n3,1\n", "--relative-error"),
        ("Ha,Ha_err,[OIII],[OIII]_err\n3,1,5,1\n", "--rename"),
        ("Ha;Ha_err\n1,234;10\n", "decimal point"),
        ("Ha;Ha_err\n1.234,5;10,5\n", "decimal point"),
        ("# id,Ha,Hb\n1\t3.0\t1.0\n", "one separator"),
        ("line,flux,error\nHa,3,1\nHa,4,1\n", "listed twice"),
        ("Ha,Ha_err,Halpha,Halpha_err\n3,1,4,1\n", "the same line"),
        ("line,EW,EW_err\nHa,300,10\nHb,50,5\n", "No column holds the fluxes"),
        ("LINE A\nO3_5007A 400\nO3_5007Ae 0.05\n", "--fractional-errors"),
        (WIDE.encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04 a workbook", "Save the table as CSV"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="larger than"):
        read(WIDE)


def test_names_stay_text_in_a_spreadsheet(read):
    out = io.StringIO()
    read("name,Ha,Ha_err\n=1+1,3,1\n").write_csv(out)
    assert out.getvalue().splitlines()[1].startswith("'=1+1,")


@given(
    st.lists(st.tuples(st.floats(1e-20, 1e44), st.floats(1e-20, 1e44)), min_size=1, max_size=5),
    st.sampled_from(",;\t| "),
)
def test_numbers_survive_any_separator(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("tables") / "t"
    path.write_text("\n".join(separator.join(map(str, row)) for row in [("Ha", "Ha_err"), *rows]))
    assert [(seen.flux[0], seen.error[0]) for seen in read_lines(path)] == rows


@pytest.mark.parametrize(
    ("file", "options", "objects", "lines", "line", "flux", "error"),
    [
        ("formats/mpa_jhu_eco.csv", {}, 20, 16, "Halpha", 1820, 15),
        ("formats/lime_shoc579_log.txt", {}, 1, 16, "Hbeta", 1.1222e-15, 1.37e-17),
        ("formats/hcm_eelg1002.txt", {"hbeta": 1}, 1, 6, "[OII]3727", 0.5488, 0.0244),
        ("formats/pyneb_smc24.dat", {"hbeta": 100, "relative_error": 0.1}, 1, 20, "[NeIII]15.6um", 34.1, 3.41),
        ("formats/pyneb_pne.dat", {"hbeta": 1, "relative_error": 0.1}, 12, 21, "[OIII]5007", 8.456, 0.8456),
        ("formats/vizier_vanzee1998.dat", {}, 20, 9, "[OIII]4959,5007", 1.486, 0.034),
        ("formats/vizier_amorin2015.fits", {}, 20, 10, "Hgamma", 1.0, 0.3),
        ("formats/ceers_calabro2023.txt", {"limit_marker": -1, "limit_sigma": 1}, 20, 12, "[CI]9850", 6.244, 6.244),
        ("formats/handmade_izotov2018.txt", {}, 5, 7, "[NeIII]3869", 46.4, 2.9),
        ("formats/nebulabayes_best_model.csv", {"relative_error": 0.1}, 2, 9, "[OIII]5007", 0.4004, 0.04),
        ("izotov2006/izotov2006_vizier.tsv", {}, 309, 25, "Hbeta", 1, 0.03),
        ("eco/ECO_full_snr5_dext_jhu.csv", {}, 2507, 16, "Hbeta", 831, 26),
        ("gs9422.csv", {}, 1, 29, "[NII]6584", 5.739e40, 1.925e40),
    ],
)
def test_real_tables(outside_data, file, options, objects, lines, line, flux, error):
    catalogue = read_lines(outside_data(f"observed/{file}"), **options)
    assert (len(catalogue), len(catalogue.lines), catalogue.problems) == (objects, lines, {})
    at = catalogue[0].lines.index(name_of(resolve(line)))
    assert catalogue[0].flux[at] == pytest.approx(flux, rel=3e-3, abs=0)
    assert catalogue[0].error[at] == pytest.approx(error, rel=3e-2, abs=0)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("latex_eelg1002.tex", "LaTeX"),
        ("pymcz_exampledata_meas.txt", "separator"),
        ("ceers_calabro2023.txt", "limit-marker"),
    ],
)
def test_real_tables_that_are_refused(outside_data, file, cause):
    with pytest.raises(ValueError, match=cause):
        read_lines(outside_data(f"observed/formats/{file}"))
