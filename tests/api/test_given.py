from pathlib import Path

import pytest

from gapfill_gui.api.given import path_or_text, paths_or_texts
from gapfill_gui.common.errors import InputError


@pytest.mark.parametrize(
    "text",
    ["EVQL---GGG", "VHLTX[+420.18]AVT", "DIQM{420.5 Da}", "diqMTQSP.....SVG", "ACDX{3,8}K",
     "MQIFVKTLTGKTITLEVEPS", "VHLTPEEK-AVTALWGK", ">a\nacd", "acd\nefg", "A" * 5000],
)  # fmt: skip
def test_a_sequence_is_text(text):
    assert path_or_text(text) == text


@pytest.mark.parametrize(
    "name",
    ["heavy.fasta", "HEAVY.FASTA", "heavy", "HEAVY", "light-chain", "LIGHT-CHAIN", "data/heavy",
     r"C:\DATA\HEAVYCHAINSCAFFLDS", "TRASTUZUMAB_HEAVY_CHAIN", "heavy.fasta\n", "../HEAVY", "",
     "HEAVY..fasta", "HEAVY[1].fasta", "HEAVY (copy).fasta.gz"],
)  # fmt: skip
def test_a_mistyped_name_is_never_a_sequence(name):
    with pytest.raises(InputError, match="There is no file named"):
        path_or_text(name)


def test_a_file_is_a_path_whatever_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("EVQL---GGG").touch()
    assert paths_or_texts("EVQL---GGG") == [Path("EVQL---GGG")]
    assert paths_or_texts([Path("absent"), "ACD---K"]) == [Path("absent"), "ACD---K"]
