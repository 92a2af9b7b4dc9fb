"""Deconvolved spectra: msalign, MGF with masses, and bare lists."""

import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.kinds import Kind, identify_text
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.residues import PROTON
from gapfill_gui.sequences.spectra import Activation

MASSES = [812.4312, 1500.75, 3301.6, 7012.5, 9100.125]


def lines(pattern):
    return "".join(pattern.format(mass) for mass in MASSES)


ROWS = lines("{}\t20.5\t3\n")
TEXTS = {
    "msalign": f"#TopFD 1.7\nBEGIN IONS\nPRECURSOR_MASS=9500.1:9700.2\n{ROWS}END IONS\n",
    "MGF of MH+": f"BEGIN IONS\nPEPMASS=9501.1\nCHARGE=1+\n{ROWS}END IONS\n",
    "MGF with the precursor's m/z": f"BEGIN IONS\nPEPMASS=951.02\nCHARGE=10+\n{ROWS}END IONS\n",
    "masses": lines("{}\n"),
    "a table": "Monoisotopic Mass,Intensity\r\n" + lines("{},100\r\n"),
    "decimal commas": lines("{};100\n").replace(".", ","),
}


def read(tmp_path, text):
    (tmp_path / "file").write_text(text)
    return read_spectra(tmp_path / "file")


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_masses_are_read_as_listed(tmp_path, text):
    (spectrum,) = read(tmp_path, text)
    assert identify_text(text).kind is Kind.SPECTRA
    assert spectrum.deconvolved
    assert spectrum.mz == pytest.approx(MASSES, rel=1e-7)


def test_msalign_gives_its_precursor_and_activation_and_keeps_every_mass(tmp_path):
    rows = "".join(f"{500 + step}.25\t1\t1\n" for step in range(1000))
    text = f"BEGIN IONS\nACTIVATION=ETD\nPRECURSOR_MASS=9500.1\n{rows}END IONS\n"
    (spectrum,) = read(tmp_path, text)
    assert (len(spectrum.mz), spectrum.activation) == (1000, Activation.ETD)
    assert spectrum.precursor_mz - PROTON == pytest.approx(9500.1)


def test_survey_scans_are_no_fragments(tmp_path):
    with pytest.raises(InputError, match="no fragment"):
        read(tmp_path, f"BEGIN IONS\nLEVEL=1\n{ROWS}END IONS\n")
