import csv
import gzip
import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from gapfill_gui.common.errors import Cancelled, InputError, LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.formats.kinds import Kind, identify_file
from gapfill_gui.formats.reads import files
from gapfill_gui.formats.reads.files import load_reads, parse_reads
from gapfill_gui.formats.reads.spelling import parse_peptide
from gapfill_gui.formats.reads.tables import UnknownColumnsError
from gapfill_gui.sequences import reads as types
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL, PlacedModification
from gapfill_gui.sequences.reads import Read, ReadSet
from gapfill_gui.sequences.residues import ALPHABET

PEAKS = [
    ["Scan", "Peptide", "ALC (%)", "m/z", "local confidence (%)"],
    ["11", "SAM(+15.99)K", "82.5", "226.61", "99 87 70 74"],
    ["12", "WLDER", "90.2", "359.68", ""],
]
PEAKS_READS = [("SAMK", (0.99, 0.87, 0.7, 0.74), ["Oxidation"]), ("WLDER", (0.9,) * 5, [])]


def plain(reads):
    return [
        (read.residues, read.confidence, [p.modification.name for p in read.modifications])
        for read in reads
    ]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "AC(+57.02)M(+15.99)K",
        "AC+57.021M+15.995K",
        "AC[UNIMOD:4]M[UNIMOD:35]K/2",
        "AC(Cam)M(O)K",
        "A,Cmod,Mmod,K",
        "A, C[Carbamidomethyl], M[Oxidation], K",
        "R.AC[160]M[147]K.-",
        "_AC(Carbamidomethyl (C))M(Oxidation (M))K_",
        "AcmK",
        "AC[UNIMOD:4]M[UNIMOD:35]K|Z=2",
        "['A', 'C[UNIMOD:4]', 'M(ox)', 'K']",
        "['A' 'C(+57.02)' 'M(+15.99)' 'K']",
        "AC(+57.02)M(+15.99)K;CAMK",
        "[R].AcmK.[-]",
        "AcamCoxMK",
        "H-Ala-Cys(Cam)-Met(O)-Lys-OH",
    ],
)
def test_every_spelling_gives_the_same_peptide(text):
    residues, placed = parse_peptide(text)
    assert residues == "ACMK"
    assert [(p.position, p.modification.name) for p in placed] == [
        (1, "Carbamidomethyl"),
        (2, "Oxidation"),
    ]


@pytest.mark.parametrize(
    ("text", "residues", "names"),
    [
        ("K.EQYN[203.0794]STK[229.1629].V", "EQYNSTK", ["HexNAc", "TMT6plex"]),
        ("n[230.17]AEK", "AEK", ["+230.17"]),
        ("Ac-AEpSK-NH2", "AESK", ["Acetyl", "Phospho", "Amidated"]),
        ("H-SAMPLEK-OH", "SAMPLEK", []),
        ("SAMPXaaEK", "SAMPXEK", []),
        ("(SAM)[+15.995]PLEK+2", "SAMPLEK", ["Oxidation"]),
        ("<13C>PE(?SA)K", "PEXK", []),
        ("SAm+15.995K", "SAMK", ["Oxidation"]),
        ("[S, A, M[Oxidation@M], K]", "SAMK", ["Oxidation"]),
        ("AlaValTyr", "AVY", []),
        ("ALA VAL TYR", "AVY", []),
    ],
)
def test_no_letter_of_a_modification_or_a_code_becomes_a_residue(text, residues, names):
    assert plain(parse_reads(text)) == [(residues, (), names)]


def test_unnamed_residues_and_unknown_modifications_keep_the_read():
    residues, (block,) = parse_peptide("[212.15]ELSK")
    assert (residues, block.position, block.modification.mass) == ("XELSK", 0, 212.15)
    assert parse_peptide("AK(Mystery)R")[1][0].modification.name == "Mystery"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12.5",
        "F10:3434",
        "run_1.raw",
        "SAMPLEK is good",
        "Stop",
        "His-SAMPLEK",
        "Ala-Nle-Lys",
        "A" * 201,
    ],
)
def test_what_is_no_peptide(text):
    assert parse_peptide(text) is None


@pytest.mark.parametrize(
    ("text", "tool", "expected"),
    [
        (table(PEAKS), "PEAKS", PEAKS_READS),
        (
            "# Novor\n# id, scanNum, score, peptide, aaScore,\n1, 5, 80.0, N(N)AK, 99-50-7\n",
            "Novor",
            [("NAK", (0.99, 0.5, 0.07), ["Deamidated"])],
        ),
        (
            "MTD\tmzTab-version\t1.0.0\nPSH\tsequence\tspectra_ref\topt_ms_run[1]_aa_scores\n"
            "PSM\t+42.011AEK\ts1\t0.1,0.9,0.8,0.7\nPSM\tEAK\ts1\t0.2,0.2,0.7\nCOM\tDONE\n",
            "Casanovo",
            [("AEK", (0.9, 0.8, 0.7), ["Acetyl"])],
        ),
        (
            "PSH\tsequence\tPSM_ID\tmodifications\nPSM\tAMK\t1\t2-Oxidation (M):UNIMOD:35\n",
            "mzTab",
            [("AMK", (), ["Oxidation"])],
        ),
        (
            'preds,log_probs,token_log_probs\nAEK,-900,"[-0.693, -1e-05, -2.303]"\nGG,-1.386,\n',
            "InstaNovo",
            [("AEK", (0.5, 1.0, 0.1), []), ("GG", (0.5, 0.5), [])],
        ),
        (
            "scan\tpredicted_sequence\tpredicted_position_score\n1\tA,Nmod,K\t-0.69,-0.00\n2\t\t\n",
            "DeepNovo",
            [("ANK", (0.5, 1.0, 1.0), ["Deamidated"])],
        ),
        (
            "TITLE\tDENOVO\tScore\tPositional Score\nx\tAEK\t0.1\t[0.4, 0.5, 0.6]\n",
            "PepNet",
            [("AEK", (0.4, 0.5, 0.6), [])],
        ),
        (
            "Spectrum Name,PowerNovo Peptides,PowerNovo aaScore\nx,AEK,0.4 0.5 0.6\n",
            "PowerNovo",
            [("AEK", (0.4, 0.5, 0.6), [])],
        ),
        (
            ">> 0 1\n#Index\tRnkScr\tSequence\n0\t8.1\tAC+57K\n1\t7.2\tC+57AK\n",
            "PepNovo",
            [("ACK", (), ["Carbamidomethyl"])],
        ),
        (
            "LutefiskXP\n Sequence  Rank  Pr(c)\nAEK   1   0.750  0.7\nEAK   2   0.500  0.6\n",
            "Lutefisk",
            [("AEK", (0.75,) * 3, [])],
        ),
    ],
)
def test_each_tool_keeps_confidence_and_modifications(text, tool, expected):
    reads = parse_reads(text)
    assert (reads.tool, plain(reads), reads.skipped) == (tool, expected, 0)


@pytest.mark.parametrize(
    "data",
    [
        table(PEAKS, delimiter="\t").encode("utf-16"),
        table(PEAKS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        table(PEAKS, lineterminator="\r").encode(),
        table(PEAKS, delimiter=";").replace("90.2", "90,2").encode(),
        ("sep=;\n" + table(PEAKS, delimiter=";")).encode(),
        table([["Peptides"], [], ["Résumé", "", ""], *PEAKS, [""] * 5]).encode("cp1252"),
        table([PEAKS[0], PEAKS[1], PEAKS[0], PEAKS[2]]).encode(),
        table([[cell.upper().replace(" ", ".") for cell in PEAKS[0]], *PEAKS[1:]]).encode(),
        table([["", *row[::-1]] for row in PEAKS]).encode(),
        gzip.compress(table(PEAKS).encode(), mtime=0),
        table(PEAKS, delimiter="|").encode(),
        table([[cell.replace(" ", "\n") for cell in PEAKS[0]], *PEAKS[1:]]).encode(),
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, data):
    (path := tmp_path / "reads.csv").write_bytes(data)
    assert identify_file(str(path)).kind is Kind.READS
    assert plain(load_reads(str(path))) == PEAKS_READS


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (PEAKS[0], PEAKS[1], [12, "WLDER", 90.2, 359.68, None]):
        book.active.append(row)
    book.save(path := tmp_path / "reads.xlsx")
    assert plain(load_reads(path)) == PEAKS_READS


@pytest.mark.parametrize(
    "text",
    [
        "SAMPLEK\nWLDER",
        "samplek, wlder",
        "Ser-Ala-Met-Pro-Leu-Glu-Lys, Trp-Leu-Asp-Glu-Arg",
        "Peptide\nSAMPLEK\n\nWLDER\n",
        "1. SAMPLEK\n2) WLDER",
        '• "SAMPLEK";\n• "WLDER"',
        "My best peptides\nSAMPLEK\u00a0WLDER",
        ">one\nSAMP\nLEK\n>two\nWLDER",
    ],
)
def test_pasted_lists(text):
    assert [read.residues for read in parse_reads(text)] == ["SAMPLEK", "WLDER"]


def test_commas_under_a_lone_heading_are_part_of_the_read():
    assert [read.residues for read in parse_reads("Peptide\nA,C,K\nG,G,R")] == ["ACK", "GGR"]


def test_a_read_is_not_taken_for_an_aligner_s_banner():
    assert len(parse_reads("KALIGNEDR\nSAMPLEK")) == 2


def test_an_unknown_table_asks_for_its_column():
    text = "Run 4\nid,mode,call\n1,HCD,SAMPLEK\n2,ETHCD,WLDER\n"
    with pytest.raises(UnknownColumnsError) as caught:
        parse_reads(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.columns, error.likely) == (("id", "mode", "call"), "call")
    for column in ("call", "Call", "3"):
        assert [r.residues for r in parse_reads(text, column=column)] == ["SAMPLEK", "WLDER"]


def test_a_table_without_a_header_keeps_its_first_row():
    text = "SAMPLEK 98\nWLDER 71\n"
    with pytest.raises(UnknownColumnsError) as caught:
        parse_reads(text)
    assert len(parse_reads(text, column=caught.value.likely)) == 2


def test_unreadable_rows_are_counted():
    reads = parse_reads("Scan,Peptide\n1,SAMPLEK\n2,???\n3,WLDER\n4,\n")
    assert (len(reads), reads.skipped) == (2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("Scan,Peptide\n", "no list of reads"),
        ("Dear colleague,\nPlease find the reads attached.", "no list of reads"),
        ("BEGIN IONS\nPEPMASS=500\n", "spectra"),
        (">homolog\n" + "MKV" * 40, "no list of reads"),
        ("CLUSTAL W\n\nONE  SAMPLEK\nTWO  SAMPLER\n", "a Clustal alignment"),
        ("<!DOCTYPE html>", "web page"),
        ('Scan,Peptide\n1,SAMPLEK\n2,"WLDER\n3,AAAK\n4,GGGK\n', "quotation mark"),
    ],
)
def test_refusals_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_reads(text)


@pytest.mark.parametrize("text", ["AEK\n" * 2000, "AEK " * 12])
def test_too_many_reads_are_refused(monkeypatch, text):
    for module in (files, types):
        monkeypatch.setattr(module, "MAX_READS", 10)
    with pytest.raises(LimitError, match="10 reads"):
        parse_reads(text)


def test_reading_can_be_cancelled():
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        parse_reads("AEK\n", progress=progress)


@st.composite
def any_read(draw):
    residues = draw(st.text(ALPHABET, min_size=1, max_size=12))
    percents = st.lists(st.integers(0, 100), min_size=len(residues), max_size=len(residues))
    confidence = tuple(value / 100 for value in draw(percents | st.just([])))
    places = [i for i, residue in enumerate(residues) if residue == "C"]
    return Read(residues, confidence, tuple(PlacedModification(i, CARBAMIDOMETHYL) for i in places))


@given(st.lists(any_read(), max_size=8))
def test_packing_loses_nothing(reads):
    assert list(ReadSet.of(reads)) == reads


def test_every_real_sample_is_read_whole(data):
    paths = [*(data / "peptides/formats").iterdir(), *data.glob("gaps/peptide_cases/*/*.csv")]
    for path in paths:
        reads = load_reads(path)
        assert reads.tool and not reads.skipped, path
        assert all(kind.modification.mass for kind in reads.modified), path
        assert reads.tool == "PepNovo" or all(read.confidence for read in reads), path
