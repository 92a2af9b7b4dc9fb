import base64
import gzip
import zlib

import numpy as np
import pytest

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.formats.spectra import files
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.spectra import MAX_PEAKS

MGF = "BEGIN IONS\nTITLE=scan 7\nPEPMASS=500.25 1e4\nCHARGE=2+\n175.125 30\n147.5 20\nEND IONS\n"


def read(tmp_path, content):
    (path := tmp_path / "run").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return read_spectra(str(path))


def described(spectrum):
    peaks = spectrum.mz.tolist(), spectrum.intensity.tolist()
    return spectrum.title, spectrum.precursor_mz, spectrum.charge, *peaks


def terms(*accessions):
    pairs = (f"{accession}=".split("=")[:2] for accession in accessions)
    return "".join(f'<cvParam accession="MS:{key}" value="{value}"/>' for key, value in pairs)


def mzml(mz=(147.5, 175.125), intensity=(20, 30), extra=(), compression=1000574):
    packed = base64.b64encode(zlib.compress(np.array(mz, "<f8").tobytes())).decode()
    plain = base64.b64encode(np.array(intensity, "<f4").tobytes()).decode()
    return f"""<?xml version="1.0"?><indexedmzML xmlns="http://psi.hupo.org/ms/mzml"><mzML>
    <referenceableParamGroup id="heights">{terms(1000515, 1000521, 1000576)}
    </referenceableParamGroup><run><spectrumList>
    <spectrum id="survey">{terms("1000511=1")}</spectrum>
    <spectrum id="scan 7">{terms("1000511=2", *extra)}
    <precursorList><precursor>{terms("1000744=500.25", "1000041=2")}</precursor></precursorList>
    <binaryDataArrayList>
    <binaryDataArray>{terms(1000514, 1000523, compression)}<binary>{packed}</binary>
    </binaryDataArray>
    <binaryDataArray><referenceableParamGroupRef ref="heights"/><binary>{plain}</binary>
    </binaryDataArray></binaryDataArrayList></spectrum></spectrumList></run></mzML></indexedmzML>"""


@pytest.mark.parametrize(
    "content",
    [
        MGF,
        MGF.replace("\n", "\r\n").encode("utf-16"),
        MGF.replace("\n", "\r"),
        MGF.replace(" 30", "\t30\t1+").replace(" 20", "\t20\t2+"),
        MGF.replace(".", ","),
        "CHARGE=2+\n" + MGF.replace("CHARGE=2+\n", "# a comment\n"),
        MGF.replace("CHARGE", "SEQ=PEPTIDE\nCHARGE").replace("END", "200.0 0\n\nEND"),
        "CHARGE=3+\n" + MGF.replace("\nCHARGE=2+", " 2+"),
        MGF.replace("CHARGE=2+", "CHARGE=3+").replace("1e4", "1e4 2"),
        MGF.replace("PEPMASS", "1/K0=0.85\nPEPMASS"),
        MGF.replace("CHARGE=2+\n", "").replace("END", "1/K0=0.85\nCHARGE=2+\nEND"),
        gzip.compress(MGF.encode(), mtime=0),
        pytest.param("_DISTILLER_MDRO_PROCOPTS=0\n" * 4000 + MGF, id="long settings"),
        mzml(),
        gzip.compress(mzml().encode(), mtime=0),
    ],
)
def test_every_form_gives_the_same_spectrum(tmp_path, content):
    (spectrum,) = read(tmp_path, content)
    assert described(spectrum) == ("scan 7", 500.25, 2, [147.5, 175.125], [20, 30])


@pytest.mark.parametrize(
    "content",
    [
        MGF.replace("2+", "4+ and 5+"),
        mzml().replace(terms("1000041=2"), terms("1000633=4", "1000633=5")),
    ],
    ids=["MGF", "mzML"],
)
def test_each_possible_charge_is_tried(tmp_path, content):
    masses = SpectrumIndex(read(tmp_path, content)).masses
    assert (masses / 500.25).round().tolist() == [4, 5]


@pytest.mark.parametrize(
    ("content", "activation"),
    [
        (MGF, ""),
        (MGF.replace("scan 7", "ms2 500.25@etd50.00@hcd25.00"), "EThcD"),
        (MGF.replace("scan 7", "EGFR ECD, from D:/ETD/run.raw"), ""),
        (MGF.replace("scan 7", "EGFR_ECD.7 ActivationType: HCD"), "HCD"),
        (MGF.replace("scan 7", "EGFR_HCD\nACTIVATIONMETHOD=ETD"), "ETD"),
        (mzml(extra=[1000422]), "HCD"),
        (mzml(extra=[1000598]), "ETD"),
        (mzml(extra=[1000598, 1002678]), "EThcD"),
    ],
)
def test_activation(tmp_path, content, activation):
    assert read(tmp_path, content)[0].activation == activation


def test_profile_peaks_become_centroids(tmp_path):
    mz = np.arange(299.95, 300.05, 0.004)
    (spectrum,) = read(tmp_path, mzml(mz, np.exp(-(((mz - 300.0013) / 0.006) ** 2)), [1000128]))
    assert spectrum.mz.tolist() == pytest.approx([300.0013], abs=1e-4)


def test_only_the_strongest_peaks_are_kept(tmp_path):
    (spectrum,) = read(tmp_path, mzml(np.arange(100, 1100), np.arange(1000)))
    assert spectrum.mz.tolist() == list(range(1100 - MAX_PEAKS, 1100))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MGF + MGF[:50], "ends inside spectrum 2"),
        (MGF + MGF.replace("PEPMASS", "MASS"), "Spectrum 2 .* no PEPMASS"),
        (mzml()[:-200], "truncated"),
        (gzip.compress(mzml().encode(), mtime=0)[:-20], "truncated"),
        (mzml(compression=1002312), "Numpress"),
        (mzml().replace('value="2"', 'value="1"'), "no fragment"),
        (">protein\nMKV\n", "a sequence file"),
        ("175.125 30\n147.5 20\n", "neither MGF nor mzML"),
        (b"\x01\xa1F\x00i\x00n\x00n\x00i\x00", "msconvert"),
    ],
)
def test_refusals_name_their_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_too_many_spectra_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_SPECTRA", 2)
    with pytest.raises(LimitError):
        read(tmp_path, MGF * 3)
