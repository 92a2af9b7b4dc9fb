"""Workbooks, Word documents, and the records of databases and patents."""

import pytest
from docx import Document
from docx.oxml import OxmlElement
from openpyxl import Workbook

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.kinds import Kind, identify_bytes, identify_file
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.sequences.files import parse_records, read_records, read_scaffolds
from gapfill_gui.sequences.notation import write_scaffold
from tests.formats.test_sequence_files import (
    ALIGNED,
    BETA,
    GAPPED,
    INSULIN,
    MSF_HEADING,
    SHORTER,
    blocks,
    wrap,
)

REMARKS = [["The gel is in the fridge and the key is with me, for the time being."]]


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def named(parsed):
    return [(record.name, record.residues) for record in parsed.items]


def test_sequences_are_read_from_every_sheet(tmp_path):
    path = workbook(
        tmp_path / "chains.xlsx",
        About=REMARKS,
        Table=[["Name", "Sequence"], ["beta", BETA]],
        Blank=[],
        Pasted=[[">insulin"], [INSULIN[:60]], [INSULIN[60:]]],
    )
    parsed = read_records(path)
    assert identify_file(path).kind is Kind.SEQUENCES
    assert named(parsed) == [("beta", BETA), ("insulin", INSULIN)]
    assert len(parsed.notes) == 1 and '(sheet "About")' in parsed.notes[0]


def test_reads_are_read_from_every_sheet(tmp_path):
    path = workbook(
        tmp_path / "run.xlsx",
        About=REMARKS,
        Gradient=[["minutes", "percent"], [0, 5], [60, 40]],
        Trypsin=[["Scan", "Peptide", "ALC (%)"], [1, "SAMPLEK", 90]],
        Elastase=[["Peptide", "Scan"], ["WLDER", 1]],
    )
    reads = load_reads(path)
    assert identify_file(path).kind is Kind.READS
    assert [(read.residues, read.confidence[:1]) for read in reads] == [
        ("SAMPLEK", (0.9,)),
        ("WLDER", ()),
    ]
    assert len(reads.notes) == 2


def test_a_word_document_is_read_as_word_shows_it(tmp_path):
    document = Document()
    document.add_paragraph(">beta")
    line = document.add_paragraph(BETA[:40])
    for _ in range(5):
        line.add_run()._r.append(OxmlElement("w:noBreakHyphen"))
    for change, text in (("w:del", "WWW"), ("w:ins", BETA[45:])):
        line._p.append(tracked := OxmlElement(change))
        tracked.append(line.add_run(text)._r)
    document.save(path := tmp_path / "beta.docx")
    assert identify_file(path).kind is Kind.SCAFFOLDS
    assert [write_scaffold(scaffold) for scaffold in read_scaffolds(path).items] == [GAPPED]

    line.add_run("KK").font.strike = True
    document.save(path)
    with pytest.raises(InputError, match="struck out"):
        read_scaffolds(path)


def test_a_table_in_a_word_document(tmp_path):
    document = Document()
    rows = [("Name", "Sequence"), ("beta", BETA), ("insulin", INSULIN)]
    for row, texts in zip(document.add_table(3, 2).rows, rows, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.save(path := tmp_path / "chains.docx")
    assert named(read_records(path)) == rows[1:]


def feature(indent, qualifiers):
    lines = (part for line in qualifiers for part in wrap(line, 58).split("\n"))
    return f"{indent}   CDS             1..9\n" + "".join(f"{indent:21}{line}\n" for line in lines)


def features(indent):
    return (
        feature(indent, ['/label="beta"', f'/translation="{BETA}"'])
        + feature(indent, ["/pseudo"])
        + feature(indent, ['/protein_id="insulin"', f'/translation="{INSULIN}"'])
    )


@pytest.mark.parametrize(
    "text",
    [
        "LOCUS       plasmid                    9 bp    DNA     circular SYN 01-JAN-2024\n"
        f"FEATURES             Location/Qualifiers\n{features('  ')}"
        "ORIGIN\n        1 atggtgcat\n//\n",
        "ID   X1; SV 1; linear; mRNA; STD; HUM; 9 BP.\nFH   Key             Location/Qualifiers\n"
        f"{features('FT')}SQ   Sequence 9 BP;\n     atggtgcat 9\n//\n",
    ],
    ids=["GenBank", "EMBL"],
)
def test_a_gene_s_record_gives_its_translations(text):
    assert named(parse_records(text)) == [("beta", BETA), ("insulin", INSULIN)]


LISTING = """SEQUENCE LISTING
<110> Nobody
<210> 1
<211> 6
<212> DNA
<400> 1
atggtg 6
<210> SEQ ID NO 2
<211> LENGTH: {}
<212> TYPE: PRT
<223> OTHER INFORMATION: Ala is for ease
<400> SEQUENCE: 2
Gly Ile Xaa Glu Gln
1               5
"""
XML_LISTING = (
    '<?xml version="1.0"?><!DOCTYPE ST26SequenceListing PUBLIC "-//WIPO" "listing.dtd">'
    '<ST26SequenceListing><SequenceData sequenceIDNumber="2"><INSDSeq>'
    "<INSDSeq_length>{}</INSDSeq_length><INSDSeq_moltype>AA</INSDSeq_moltype>"
    "<INSDSeq_sequence>GIXEQ</INSDSeq_sequence></INSDSeq></SequenceData></ST26SequenceListing>"
)


@pytest.mark.parametrize("listing", [LISTING, XML_LISTING], ids=["ST.25", "ST.26"])
def test_a_patent_s_proteins_are_read_and_counted(listing):
    assert named(parse_records(listing.format(5))) == [("SEQ_ID_NO_2", "GIXEQ")]
    with pytest.raises(InputError, match="5 residues where the listing states 6"):
        parse_records(listing.format(6))


HITS = [("one", INSULIN), ("two", ALIGNED)]
NUMBERS = "99.1\t146\t0\t0\t1\t146\t1\t146\t1e-9\t300"


@pytest.mark.parametrize(
    ("fields", "row"),
    [
        ("# Fields: subject seq, evalue, subject id, query seq\n", "{1}\t1e-9\t{0}\t{2}\n"),
        ("", "q\t{0}\t{3}\t{1}\t{2}\n"),
        ("", "q\t{0}\t{3}\t{2}\t{1}\n"),
    ],
    ids=["named", "sseq first", "qseq first"],
)
def test_blast_s_query_is_not_taken_for_its_hits(fields, row):
    text = fields + "".join(row.format(*hit, BETA, NUMBERS) for hit in HITS)
    assert named(parse_records(text)) == [("one", INSULIN), ("two", SHORTER)]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (f"# Fields: subject id, query seq\none\t{BETA}", "holds no hit's sequence"),
        (
            f"BLASTP 2.12.0+\nSequences producing significant alignments:\nQuery_1 1 {BETA}",
            "-outfmt 0",
        ),
    ],
)
def test_a_blast_report_without_its_hits_says_what_to_bring(text, advice):
    with pytest.raises(InputError, match=advice):
        parse_records(text)


def test_kalign_s_msf_may_understate_its_length():
    text = MSF_HEADING.replace("146", "141") + "//\n\n" + blocks("{} {}\n")
    assert named(parse_records(text)) == [("one", BETA), ("two", SHORTER)]


@pytest.mark.parametrize(
    ("content", "label"),
    [
        (b"\x83\xa7version\xa10\xaadataBlocks\x90", "BinaryCIF"),
        (b"FCMP\x4c\x00\x5a\x02", "Foldcomp"),
    ],
    ids=["BinaryCIF", "Foldcomp"],
)
def test_a_binary_structure_is_named_whatever_its_suffix(content, label):
    assert label in identify_bytes(content, "model.cif").label
