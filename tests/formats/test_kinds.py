import gzip
import io
import random
import zipfile

import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.kinds import (
    FileFormat,
    Kind,
    identify_bytes,
    identify_file,
    identify_text,
    structure_format,
)
from gapfill_gui.formats.sequences.files import read_records

ONE = "VHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKV"
OTHER = "VLSPADKTNVKAAWGKVGAHAGEYGAEALERMFLSFPTTKTYFPHFDLSHGSAQVKGHGK"
GAPPED = ONE[:20] + "-----" + ONE[25:]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (GAPPED, Kind.SCAFFOLDS),
        ("PEP[420.18]TIDE", Kind.SCAFFOLDS),
        ("PEP[420,18]TIDEK\nPEK[513,2]WIDER", Kind.SCAFFOLDS),
        (f">whole\n{OTHER}K\n>gapped\n{GAPPED}", Kind.SCAFFOLDS),
        (f">a\n{GAPPED}\n>b\n{ONE[:30]}---{ONE[33:]}\n>c\n{ONE[:9]}--{ONE[11:]}", Kind.SCAFFOLDS),
        (f">a\n{GAPPED}\n>b\n{OTHER}", Kind.SEQUENCES),
        (ONE, Kind.SEQUENCES),
        (f">x\n{ONE}XXX\n" + f">y\n{OTHER}\n" * 9, Kind.SEQUENCES),
        (f"Entry\tSequence\nP1\t{ONE}\nP2\t{OTHER}", Kind.SEQUENCES),
        ("DIQMTQSPSSLSASVGDR\nM(+15.99)PHNHHTE\nLLLFWASTR", Kind.READS),
        ("K.EQYN[203.0794]STYR.V\nR.LLLFWASTR.-", Kind.READS),
        ("Ala-Val-Tyr-Tyr-Cys\nCys-His-Ala-Glu-Gly-Pro", Kind.READS),
        (f"{ONE[:20]}Xaa{ONE[21:]}", Kind.SCAFFOLDS),
        (f"Name,Predicted mass,Sequence\none,6600,{ONE}K", Kind.SEQUENCES),
        ("Scan;Peptide;ALC (%)\n1;LLLFWASTR;98", Kind.READS),
        ("".join(f">{n}\n{ONE[n : n + 12]}\n" for n in range(30)), Kind.READS),
        ('"TITLE"\t"DENOVO"\n"one"\t"LLLFWASTR"', Kind.READS),
        ("Scan|Peptide|ALC (%)\n1|LLLFWASTR|98", Kind.READS),
        (f"Name|Sequence\none|{ONE}\ntwo|{OTHER}", Kind.SEQUENCES),
        (f"gi|1|ref|NP_1.1|\n{ONE}\ngi|2|ref|NP_2.1|\n{OTHER}", Kind.SEQUENCES),
        ("id,guess\n1,LLLFWASTR\n2,TLSKADY", Kind.TABLE),
        ("COM=run 4\nBEGIN IONS\nPEPMASS=400", Kind.SPECTRA),
        ('<?xml version="1.0"?>\n<indexedmzML>\n<mzML version="1.1">', Kind.SPECTRA),
        ("ATOM      1  N   MET A   1      27.340  24.430   2.614", Kind.STRUCTURE),
        ("data_1UBI\n#\n_entry.id 1UBI", Kind.STRUCTURE),
        ("<!DOCTYPE html><title>404</title>", Kind.OTHER),
        (">gene\n" + "ATGGTGCATCTG" * 5, Kind.OTHER),
        ("Dear Anna,\nthe gel is in the fridge and the key is with me.\nOff to lunch", Kind.OTHER),
    ],
)
def test_text_goes_where_it_belongs(text, kind):
    assert identify_text(text).kind is kind
    assert identify_bytes(gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))).kind is kind


@pytest.mark.parametrize(
    ("start", "expected"),
    [("# Saved today\ndata_1UBI\nloop_\n_atom_site.id\n", FileFormat.MMCIF), ("", FileFormat.PDB)],
)
def test_both_ways_of_telling_structures_apart_agree(start, expected):
    text = f"{start}ATOM      1  N   MET A   1      27.340  24.430   2.614"
    assert identify_text(text).format is structure_format(text) is expected


def zipped(member):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, "")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "label"),
    [
        (zipped("word/document.xml"), "chain.docx", "damaged"),
        (zipped("xl/workbook.xml"), "chains.xlsx", "damaged"),
        (b"DIQMTQSPSSLSASVGDR\nLLLFWASTR\nTLSKADY", "reads.txt", "a list of reads"),
        (zipped("chain.fasta"), "chains.zip", "an archive"),
        (zipped("project.json"), "day.gapfill", "a GapFill project"),
        (b"%PDF-1.7\n", "chain.fasta", "a PDF document"),
        (b"{\\rtf1\\ansi PEPTIDE}", "chain.txt", "rich text"),
        (b"q,h,99.1,146,0,0,1,146,1,146,1e-9,300\n", "hits.csv", "a BLAST hit table"),
        (random.Random(0).randbytes(3000), "noise", "not a text file"),
        (b"", "chain.fasta", "an empty file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_for_what_it_is(tmp_path, content, name, label):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name} is {label}"):
        read_records(tmp_path / name)


def test_a_head_cut_inside_a_character_is_still_text():
    for shift in range(3):
        text = f">{'a' * shift}\n{ONE}\n>b {'配' * 30_000}\n{OTHER}"
        assert identify_bytes(text.encode()).kind is Kind.SEQUENCES


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        ("gaps/cases/*/n*.fasta", Kind.SCAFFOLDS),
        ("gaps/*cases/*/length.fasta", Kind.SCAFFOLDS),
        ("gaps/cases/*/homologs*", Kind.SEQUENCES),
        ("inputs/sequences/hom_*", Kind.SEQUENCES),
        ("inputs/structures/[1-9A]*", Kind.STRUCTURE),
        ("peptides/formats/*", Kind.READS),
        ("spectra/*.mgf", Kind.SPECTRA),
    ],
)
def test_real_files_go_where_they_belong(data, pattern, kind):
    assert {identify_file(path).kind for path in data.glob(pattern)} == {kind}
