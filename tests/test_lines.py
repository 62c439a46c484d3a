import pytest
from hypothesis import given
from hypothesis import strategies as st

from cue import labels, lines

OII, SII = "O  2 3726.03A+O  2 3728.81A", "S  2 6716.44A+S  2 6730.82A"
SPELLINGS = {
    "O  3 5006.84A": ["O3_5007A", "[OIII]5007", "[O III] λ5008", "oiii_5006", "o 3 5006.84a", "5007",
                     r"[O\,III]$\lambda$5007", "[OIII]500.7nm"],
    "H  1 6562.80A": ["Halpha", "h_alpha", "Hα", r"H$\alpha$", "HA", "H1r_6563A", "Ha_6562", "H-alpha"],
    "H  1 3889.05A": ["H8", "Hzeta"],
    "H  1 1.28181m": ["PaB", "Pa beta", "H1_12818A"],
    OII: ["[OII]3727", "OII_3728", "O2_3727A+", "[OII]3726,3729", "[OII]3727+3729", "[OII]", "[OII]3727,3730"],
    "O  2 3726.03A": ["O2_3726A", "[OII]3727.09"],
    SII: ["[SII]6717,31", "6725", "SII"],
    "S  3 9068.62A": ["siii_9069", "[SIII]9071"],
    "Si 3 1882.71A": ["siiii1883", "Si III] 1883"],
    "C  3 1906.68A+C  3 1908.73A": ["CIII]1909"],
    "C  3 1908.73A": ["C3_1909A"],
    "Blnd 1.08302m": ["HeI_10830", "He I 1.083um"],
    "Blnd 5875.66A": ["He 1 5875.66A", "HeI5877"],
    "Ne 3 15.5509m": ["Ne3_15.6m"],
    "C  2 157.636m": ["[CII]158"],
    "H  1 6562.80A+N  2 6583.45A": ["Halpha+[NII]6584"],
    "N  2 6548.05A+H  1 6562.80A+N  2 6583.45A": ["Halpha+[NII]", "Ha + [NII]6548,6584"],
}  # fmt: skip


@pytest.mark.parametrize(("expected", "name"), [(key, name) for key, names in SPELLINGS.items() for name in names])
def test_spellings(expected, name):
    assert labels.name_of(labels.resolve(name)) == expected


def test_the_catalogue():
    assert (len(lines.LABELS), len(lines.PUBLISHED_LINES), len(lines.PAPER_LINES)) == (195, 138, 128)
    assert [labels.resolve(label) for label in lines.LABELS] == [(i,) for i in range(195)]


@pytest.mark.parametrize("name", ["N2", "O32", "R23", "NII/Ha", "PA", "SII_6717_6731", "Hbeta_5007", "[OIII]", ""])
def test_ratios_and_ambiguous_names_are_no_lines(name):
    with pytest.raises(labels.UnknownLineError):
        labels.resolve(name)


def test_an_unknown_line_lists_the_nearest():
    with pytest.raises(ValueError, match="nearest are 'O  3 4958.91A', 'O  3 5006.84A'"):
        labels.resolve("[OIII]4931")


def test_3727_is_one_line_only_beside_the_other():
    assert labels.name_of(labels.in_company("OII_3727", labels.resolve("OII_3729"))) == "O  2 3726.03A"
    assert labels.name_of(labels.in_company("OII_3728", labels.resolve("OII_3726"))) == "O  2 3728.81A"
    assert labels.name_of(labels.in_company("OII_3727", labels.resolve("Halpha"))) == OII


def test_air_and_vacuum_match_the_sdss_values():
    assert lines.air_to_vacuum([6562.80, 5006.84, 1548.19]) == pytest.approx([6564.61, 5008.24, 1548.19], abs=0.01)


@given(st.floats(2001, 1e7))
def test_air_and_vacuum_are_inverses(wave):
    assert lines.vacuum_to_air(lines.air_to_vacuum(wave)) == pytest.approx(wave, rel=1e-9)


@given(st.text("OIHNeSab[]_+,. 0135679m", max_size=14))
def test_any_text_is_a_line_or_a_clear_error(text):
    try:
        blend = labels.resolve(text)
    except labels.UnknownLineError as error:
        assert repr(text) in str(error)
    else:
        assert sorted(labels.resolve(labels.name_of(blend))) == sorted(blend)
