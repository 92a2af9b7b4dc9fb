import csv
import gzip
import json
import re
import subprocess
import sys
import textwrap

import pytest

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.sequences.files import (
    parse_records,
    parse_scaffolds,
    read_records,
    read_scaffolds,
)
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.notation import write_scaffold

BETA = (
    "VHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAFSDGLAHLDNLKGTFATLSELH"
    "CDKLHVDPENFRLLGNVLVCVLAHHFGKEFTPPVQAAYQKVVAGVANALAHKYH"
)
INSULIN = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGG"
SHORTER = BETA[:40] + BETA[45:]
ALIGNED = BETA[:40] + "-----" + BETA[45:]
GAPPED = BETA[:40] + "XXXXX" + BETA[45:]
WEIGHED = BETA[:70] + "X[+519.23]" + BETA[75:]


def wrap(text, width=60, between="\n"):
    return between.join(textwrap.wrap(text, width, break_on_hyphens=False))


def numbered(text, line):
    starts = range(0, len(text), 60)
    return "".join(
        line.format(first=s + 1, last=min(s + 60, len(text)), row=wrap(text[s : s + 60], 10, " "))
        for s in starts
    )


def blocks(line, rows=(("one", BETA), ("two", ALIGNED))):
    return "\n".join(
        "".join(line.format(name, row[s : s + 60]) for name, row in rows) for s in (0, 60, 120)
    )


def sbjct_lines(row):
    return "".join(
        f"Query  1  AAA  3\nSbjct  {s + 1}  {row[s : s + 60]}  {s + 60}\n\n" for s in (0, 60, 120)
    )


GENPEPT = (
    "LOCUS       {0}   {1} aa   linear   PRI\nDEFINITION  beta\n            chain.\n"
    "VERSION     {0}\nFEATURES             Location/Qualifiers\nORIGIN      \n{2}//\n\n"
)
UNIPROT = "ID   {0}   Reviewed;   {1} AA.\nSQ   SEQUENCE   {1} AA;\n     {2}\n//\n"
BLAST_HIT = ">beta [Homo]\nSequence ID: {} Length: 146\nRange 1: 1 to 146\n\nScore:301 bits\n\n{}"
XML_HIT = "<Hit><Hit_id>{}</Hit_id><Hit_def/><Hsp><Hsp_hseq>{}</Hsp_hseq></Hsp></Hit>"
XML_REPORT = (
    "<BlastOutput><BlastOutput_query-ID>q</BlastOutput_query-ID><BlastOutput_query-def/>"
    "<BlastOutput_query-len>146</BlastOutput_query-len><Parameters_expect>10</Parameters_expect>"
    "<Iteration>{}</Iteration></BlastOutput>"
)
XML2_HIT = (
    "<Hit><description><HitDescr><id>gnl|BL_ORD_ID|7</id><title>{}</title></HitDescr>"
    "</description><hsps><Hsp><hseq>{}</hseq></Hsp></hsps></Hit>"
)
XML2_QUERY = (
    "<BlastOutput2><report><Report><params><Parameters><expect>10</expect></Parameters></params>"
    "<results><Results><search><Search><query-id>q</query-id><query-title/>"
    "<query-len>146</query-len><hits>{}</hits></Search></search></Results></results>"
    "</Report></report></BlastOutput2>"
)
MSF_HEADING = " x MSF: 146 Type: P Check: 0 ..\n" + "".join(
    f" Name: {name} Len: 146 Check: 0 Weight: 1.0\n" for name in ("one", "two")
)
EMBL = "ID   {}; ; linear; protein; PRT; SYN; {} AA.\nXX\nSQ   Sequence {} AA;\n{}//\n"
TABLE_HIT = "q\t{}\t99.1\t146\t0\t0\t1\t146\t1\t146\t1e-9\t300\t{}\n"
HITS = [("one", BETA), ("two", ALIGNED)]
WHOLE = [("one", BETA), ("two", SHORTER)]
TWO_RECORDS = {
    "wrapped": f">one beta chain\n{wrap(BETA)}\n>two\n{wrap(SHORTER)}",
    "old Mac": f">one\r{wrap(BETA, between=chr(13))}\r>two\r{SHORTER}\r",
    "double-spaced": f">one\n\n{BETA[:70]}\n\n{BETA[70:]}\n\n> two\n\n{SHORTER}\n\n",
    "indented": f"  >one\n  {BETA}\n  >two\n\t{SHORTER}  \n",
    "title": f"Globins for Anna, March 2024\n\n>one\n{BETA}\n>two\n{SHORTER}\n",
    "code fence": f"```\n>one\n{BETA}\n>two\n{SHORTER}\n```\n",
    "one column of a sheet": f'">one beta, adult"\n{BETA}\n>two\n{SHORTER}\n',
    "sheet with empty columns": f">one;;\n{BETA};;\n;;\n>two;;\n{SHORTER};;\n",
    "A2M": f">one\n{BETA[:40]}{BETA[40:].lower()}\n>two\n{ALIGNED.replace('-', '.')}\n",
    "titles for headers": f"one:\n{BETA}\n\ntwo:\n{SHORTER}\n",
    "Clustal": "CLUSTAL O(1.2.4) alignment\n\n" + blocks("{}      {}\t60\n") + "    **: .*\n",
    "Stockholm": "# STOCKHOLM 1.0\n" + blocks("{0} {1}\n#=GR {0} SS HHH\n") + "//\n",
    "MSF": f"{MSF_HEADING}//\n\n" + blocks("{} {}\n"),
    "Clustal from a page": "T-COFFEE\n\n" + blocks("  {} {}\n") + "*: .\n\nShow the colors",
    "GenPept": "".join(
        GENPEPT.format(name, len(row), numbered(row.lower(), "{first:9} {row}\n"))
        for name, row in WHOLE
    ),
    "UniProt": "".join(UNIPROT.format(name, len(row), wrap(row, 10, " ")) for name, row in WHOLE),
    "EMBL": "".join(
        EMBL.format(name, len(row), len(row), numbered(row, "     {row} {last}\n"))
        for name, row in WHOLE
    ),
    "PIR": f">P1;one\nbeta chain\n{BETA}*\n>P1;two\nshorter\n{SHORTER}*\n",
    "BLAST text": "RID: ABC\n\n" + "".join(BLAST_HIT.format(n, sbjct_lines(r)) for n, r in HITS),
    "BLAST XML": XML_REPORT.format("".join(XML_HIT.format(*hit) for hit in HITS)),
    "BLAST XML2": '<?xml version="1.0"?>\n<BlastXML2>'
    + "".join(XML2_QUERY.format(XML2_HIT.format(*hit)) for hit in HITS) + "</BlastXML2>",
    "BLAST JSON": json.dumps(
        {"BlastOutput2": [{"description": [{"id": n}], "hsps": [{"hseq": r}]} for n, r in HITS]}
    ),
    "BLAST table": "".join(TABLE_HIT.format(*hit) for hit in HITS),
    "UniProt table": f"Entry\tNames\tSequence\none\tBeta, adult\t{BETA}\ntwo\t\t{SHORTER}\n",
    "CSV": f"Globins;\nName;Sequence\none;{BETA}\n;\ntwo;{SHORTER}\n",
}  # fmt: skip


@pytest.mark.parametrize("text", TWO_RECORDS.values(), ids=TWO_RECORDS)
def test_each_format_gives_the_same_records(text):
    parsed = parse_records(text)
    assert [(r.name, r.residues) for r in parsed.items] == WHOLE


ONE_SCAFFOLD = {
    "bare": GAPPED,
    "wrapped": wrap(ALIGNED),
    "blocks": wrap(wrap(GAPPED, 10, " "), 66),
    "GenBank numbers": numbered(GAPPED.lower(), "{first:9} {row}\n"),
    "numbers at both ends": numbered(ALIGNED, "{first}\t{row}\t{last}\n"),
    "numbers at the end": numbered(GAPPED, "{row} {last}\n"),
    "UniProt's page": "".join(f"{n + 10}\n{GAPPED[n : n + 10]}\n" for n in range(0, 140, 10))
    + GAPPED[140:],
    "ProtParam's ruler": "".join(
        f"{'':8}{'         '.join(str(n) for n in range(s + 10, min(s + 61, 147), 10))}\n"
        f"{wrap(GAPPED[s : s + 60], 10, ' ')}\n\n" for s in (0, 60, 120)
    ),
    "GenPept from ORIGIN on": "ORIGIN\n" + numbered(GAPPED.lower(), "{first} {row}\n") + "//",
    "a title": f"Beta chain, from Tuesday\n{GAPPED}",
    "an upper-case title": f"LIGHT CHAIN\n{GAPPED}",
    "a name": f"HBB_HUMAN\n{GAPPED}",
    "a name on its line": f"Beta chain: {GAPPED}",
    "ragged lines under a header": f">beta\n{GAPPED[:50]}\n{GAPPED[50:120]}\n{GAPPED[120:]}",
    "quoted": f'"{GAPPED}"',
}  # fmt: skip


@pytest.mark.parametrize("text", ONE_SCAFFOLD.values(), ids=ONE_SCAFFOLD)
def test_each_paste_gives_the_same_scaffold(text):
    assert [write_scaffold(scaffold) for scaffold in parse_scaffolds(text).items] == [GAPPED]


@pytest.mark.parametrize(
    "text",
    [
        f"{GAPPED}\n{WEIGHED}",
        f"{wrap(GAPPED)}\n\n{wrap(WEIGHED)}",
        f">first\n{wrap(GAPPED)}\n\n{wrap(WEIGHED)}",
        f">first\n{wrap(GAPPED)}\n{wrap(WEIGHED)}",
        f">first\n{GAPPED}\n{WEIGHED}",
        f"{GAPPED}\n>second\n{WEIGHED}",
        f">both\n{GAPPED}:{WEIGHED}",
        f"name,scaffold\na,{GAPPED}\nb,{WEIGHED}",
    ],
)
def test_scaffolds_without_headers_stay_apart(text):
    scaffolds = parse_scaffolds(text).items
    assert [write_scaffold(scaffold) for scaffold in scaffolds] == [GAPPED, WEIGHED]
    assert scaffolds[0].name != scaffolds[1].name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f">beta\n{GAPPED}\n\n{INSULIN}", "Line 4 could continue"),
        (f"{INSULIN}\n{GAPPED}", "Line 2 could continue"),
        (f">beta\n{GAPPED}\nSent from my phone", r"Line 3 \(.*is text"),
        (f">beta chain of\nHomo sapiens\n{GAPPED}", r"Line 2 \(.*is text"),
        (f">beta\n{GAPPED}\nConfidential", r"Line 3 \(.*is text"),
        (">gene\n" + "ATGGTGCATCTGACTCCTGAGGAGAAG" * 3, r"nucleotide sequence \(81 nt\)"),
        (f">beta {GAPPED}", "on the >name line"),
        (">only a header", "no sequence"),
        (" \n", "empty"),
        (GENPEPT.format("cut", 146, "  1 vhltpeeksa\n"), "10 of 146"),
        ("<?xml version='1.0'?>\n<BlastOutput><Hit>", "cut off"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_scaffolds(text)


def test_joining_lines_without_a_header_is_told():
    assert "joined" in parse_scaffolds(wrap(GAPPED)).notes[0]


def test_a_repeat_protein_is_one_sequence():
    assert len(parse_scaffolds(f">repeats\n{wrap(INSULIN[:60] * 3 + 'XX')}").items) == 1


def test_one_bad_scaffold_spares_the_others():
    parsed = parse_scaffolds(f">good\n{GAPPED}\n>bad\nPEP\nTI[420DE\n")
    assert [scaffold.name for scaffold in parsed.items] == ["good"]
    assert parsed.refused[0][0] == "bad" and "Line 5, character 3" in parsed.refused[0][1]
    assert "bad" in parsed.notes[0] and parsed.names == ("good", "bad")


@pytest.mark.parametrize("name", ["Clustal", "Stockholm", "MSF", "BLAST XML", "BLAST XML2"])
def test_a_cut_off_row_is_not_taken_for_a_short_protein(name):
    text = TWO_RECORDS[name]
    with pytest.raises(InputError, match="cut off"):
        parse_records(text[: text.rindex("ALAHKYH")])


def test_no_row_of_an_alignment_is_dropped_in_silence():
    rows = [("one", BETA), ("late", "." * 60 + BETA[60:]), ("bad", BETA.replace("H", "%"))]
    parsed = parse_records("CLUSTAL W\n\n" + blocks("{} {}\n", rows))
    assert [record.residues for record in parsed.items] == [BETA, BETA[60:]]
    assert [name for name, _ in parsed.refused] == ["bad"]


@pytest.mark.parametrize("name", ["GenPept", "UniProt"])
def test_a_cut_off_record_spares_those_before_it(name):
    parsed = parse_records(TWO_RECORDS[name][:-30])
    assert [record.name for record in parsed.items] == ["one"]
    assert [name for name, fault in parsed.refused if "of 141 residues" in fault] == ["two"]


def test_fasta_is_read_without_importing_biopython_s_parsers():
    script = (
        "import sys; from gapfill_gui.formats.sequences.files import read_records;"
        "read_records(sys.argv[1]); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, RESOURCES / "examples/globins.fasta"]
    modules = subprocess.check_output(command, text=True).split()
    assert [m for m in modules if m.startswith("Bio.") and not m.startswith("Bio.Data")] == []


def test_a_stray_quotation_mark_does_not_swallow_the_rows_below():
    with pytest.raises(InputError, match="quotation mark"):
        parse_records(f'Name,Sequence\none,{BETA}\ntwo,{SHORTER}\n"three,{BETA}\nfour,{BETA}\n')


def test_names_are_made_unique():
    names = [r.name for r in parse_records(">a\nPEP\n>a_2\nPEK\n>a\nPER\n>\nPEW").items]
    assert names == ["a", "a_2", "a_3", "pasted_text"]


def test_a_mass_gap_is_never_closed_up_in_a_homolog():
    with pytest.raises(InputError, match="scaffold"):
        parse_records(WEIGHED)


def test_too_many_sequences_are_refused():
    with pytest.raises(LimitError, match="250,000 sequences"):
        parse_records(">a\nPEP\n" * 250_001)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_100_000_homologs_open_under_a_memory_cap(tmp_path):
    path = tmp_path / "homologs.fasta"
    path.write_text("".join(f">{n}\n{BETA}\n" for n in range(100_000)))
    script = (
        "import pathlib, resource, sys;"
        "from gapfill_gui.formats.sequences.files import read_records;"
        "mapped = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_AS, (mapped + 300 * 2**20,) * 2);"
        "print(len(read_records(pathlib.Path(sys.argv[1])).items))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path]) == b"100000\n"


def test_a_gzipped_utf16_file_opens(tmp_path):
    path = tmp_path / "beta.txt"
    path.write_bytes(gzip.compress(f">β\r\n{GAPPED}\r\n".encode("utf-16")))
    assert read_scaffolds(path).items[0].name == "β"


def test_the_example_is_haemoglobin_beta_with_gaps_of_both_kinds():
    (scaffold,) = read_scaffolds(RESOURCES / "examples/haemoglobin_beta.fasta").items
    pattern = re.sub(r"X+(\[.*?\])?", "(.+)", write_scaffold(scaffold))
    hidden = re.fullmatch(pattern, BETA).groups()
    assert [gap.length or gap.mass.value for gap in scaffold.gaps] == [
        len(hidden[0]), round(MassScale().weigh(hidden[1]), 2),
        len(hidden[2]), round(MassScale().weigh(hidden[3]), 2),
    ]  # fmt: skip
    globins = read_records(RESOURCES / "examples/globins.fasta").items
    assert len(globins) == 45 and BETA not in [record.residues for record in globins]


REFUSALS = {
    "bad_dna": "nucleotide", "bad_rna": "nucleotide", "bad_internal_stop": "position 41",
    "bad_empty": "empty file", "bad_textedit": "rich text", "bad_spectra": "MGF spectra",
    "scaf_only_gaps": "no known residues", "scaf_mass_impossible": "57.0215",
    "scaf_unclosed_bracket": "character 20",
}  # fmt: skip


def fits(scaffold, truth):
    """Whether the true sequence has the scaffold's residues, with fills that suit its gaps."""
    flanks = [scaffold.flanks(i)[0] for i in range(len(scaffold.gaps))]
    flanks.append(scaffold.residues[len("".join(flanks)) :])
    holes = [
        f"(.{{{g.lengths[0]},{g.lengths[1]}}})" if g.lengths else "(.+)" for g in scaffold.gaps
    ]
    pattern = "".join(flank + hole for flank, hole in zip(flanks, [*holes, ""], strict=True))
    if scaffold.unordered:
        pattern = pattern.replace("ITELVE", "ITLEVE")
    match = re.fullmatch(re.sub("[IJL]", "[IL]", pattern), truth)
    # One sample's mass includes water, and one a carbamidomethyl group.
    return match and all(
        any(abs(gap.mass.value - MassScale().weigh(fill) - shift) < 1 for shift in (0, 18, 57))
        for gap, fill in zip(scaffold.gaps, match.groups(), strict=True)
        if gap.mass
    )


def test_every_sample_file_gives_its_expected_result(data):
    with (data / "inputs/expected.tsv").open() as stream:
        rows = [r for r in csv.DictReader(stream, delimiter="\t") if r["file"].startswith("seq")]
    assert len(rows) > 50
    for row in rows:
        path, truths = data / "inputs" / row["file"], row["true_sequences"].split()
        if path.stem in REFUSALS:
            with pytest.raises(InputError, match=REFUSALS[path.stem]):
                read_scaffolds(path)
        elif path.stem.startswith("scaf"):
            scaffolds = read_scaffolds(path).items
            assert all(fits(*pair) for pair in zip(scaffolds, truths, strict=True)), path.name
        else:
            assert [record.residues for record in read_records(path).items] == truths, path.name


def test_published_files_open_as_they_are(data):
    published = data / "gaps/published"
    typed = read_scaffolds(published / "cah2_scaffolds_as_typed.txt").items
    assert [len(scaffold.gaps) for scaffold in typed] == [1, 1, 1, 7]
    for path in [*published.glob("*.txt"), *data.glob("gaps/assemblies/*/*")]:
        if "scaffold" not in path.name:
            assert len(read_records(path).items) == path.read_bytes().count(b">")
