"""No word becomes residues, and no two sequences become one, without a question."""

import pickle

import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.sequences.files import parse_records, parse_scaffolds
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.questions import Question
from tests.formats.test_sequence_files import BETA, GAPPED, INSULIN, numbered, wrap

THREE = "Gly Ile Val Glu Gln Cys Cys Thr Ser Ile\n1               5                   10\nCys Ser\n"


def read(text, answers=None):
    parsed = parse_scaffolds(text, answers=answers or {})
    return [(scaffold.name, write_scaffold(scaffold)) for scaffold in parsed.items]


def asked(text, parse=parse_scaffolds, answers=None):
    with pytest.raises(Question) as caught:
        parse(text, answers=answers or {})
    return caught.value


WORDS = {
    "-ALFA": "{}-ALFA", "-mCherry": "{}-mCherry",
    "His-": "His-{}", "-FLAG": "{}-FLAG", "-flag": "{}-flag", "GST-": "GST-{}", "Stop": "{}Stop",
    "STOP": "{}STOP", "stop": "{} stop", "N-term": "N-term {}", "C-terminus": "{} C-terminus",
    "-Halo": "{}-Halo", "IGG": "IGG {}", "GLOBIN": "GLOBIN\n{}", "purified": "{} purified",
    "-AviTag": "{}-AviTag", "Biotin-": "Biotin-{}", "HUMAN": "{} HUMAN", "fMet-": "fMet-{}",
    "HUMAN BETA GLOBIN": "HUMAN BETA GLOBIN\n{}", "(146 aa)": "{} (146 aa)", "H": "H {}",
}  # fmt: skip


@pytest.mark.parametrize(("word", "layout"), WORDS.items(), ids=list(WORDS))
def test_a_word_is_asked_about_and_can_be_left_out(word, layout):
    for parse, sequence in ((parse_scaffolds, GAPPED), (parse_records, BETA)):
        text = f">beta\n{layout.format(sequence)}"
        question = asked(text, parse)
        assert question.subject == word
        assert f"Line 2, character {layout.format(sequence).index(word) + 1}:" in str(question)
        assert parse(text, answers={word: 0}).items == parse(f">beta\n{sequence}").items


@pytest.mark.parametrize("chain", [GAPPED, GAPPED.replace("X", "-"), BETA])
def test_a_hyphen_near_an_end_may_tie_on_an_unknown_tag(chain):
    assert asked(f"{chain}-SNAC").subject == "-SNAC"
    assert asked(f"VSVG-{chain}").subject == "VSVG-"


def test_a_hyphen_near_an_end_is_a_gap_among_others_of_one_dash():
    typed = f"{BETA[:40]}-{BETA[41:]}-SNAC"
    assert read(typed)[0][1] == typed.replace("-", "X")


def test_a_placeholder_among_sequences_is_none():
    parsed = parse_records(f"Name,Sequence\na,{BETA}\nb,TBD\nc,not sequenced\nd,GIVEQ")
    assert [name for name, _ in parsed.refused] == ["b", "c"] and len(parsed.items) == 2


def test_a_word_may_be_residues_after_all():
    assert read(f">beta\n{GAPPED}-FLAG", {"-FLAG": 1}) == [("beta", f"{GAPPED}XFLAG")]


@pytest.mark.parametrize("word", ["gap", "Aib", "unknown", "Sec", "Xn"])
def test_a_word_amid_capitals_is_asked_about(word):
    assert asked(f"{BETA[:40]}{word}{BETA[40:]}").subject == word


@pytest.mark.parametrize(
    "typed",
    [
        wrap(BETA[:60] + "HA", 10, " "),
        wrap(BETA[:120] + "END"),
        "  " + wrap(BETA[:120] + "VL", between="\n  "),
        numbered(BETA[:70].lower() + "his", "{first:9} {row}\n"),
        f"{BETA[:26]} {BETA[26:33]} {BETA[33:36]} {BETA[36:]}",
        f"vhl{BETA[3:40]}qrf{BETA[43:-3]}kyh",
    ],
    ids=["blocks", "wrapped", "indented", "numbered", "regions", "low confidence"],
)
def test_residues_that_only_look_like_words_are_read(typed):
    letters = "".join(filter(str.isalpha, typed)).upper()
    assert read(f">beta\n{typed}") == [("beta", letters)]


def test_an_alignment_has_no_words():
    rows = [f"{BETA[:40]}-HA-{BETA[44:]}", f"{BETA[:20]}ter{BETA[20:40]}AAAA{BETA[44:]}", BETA]
    assert len(parse_records("".join(f">{n}\n{row}\n" for n, row in enumerate(rows))).items) == 3


def test_one_doubtful_sequence_spares_the_others_and_keeps_its_question():
    parsed = parse_records(f">one\n{BETA}\n>two\n{INSULIN}-FLAG")
    assert [name for name, _ in parsed.refused] == ["two"]
    assert pickle.loads(pickle.dumps(parsed.question)).subject == "-FLAG"


@pytest.mark.parametrize(
    "layout",
    ["HC {}\nLC {}", "HC\n{}\nLC\n{}", "HC\n{}\n\nLC\n{}", "HC: {}\nLC: {}"],
    ids=["beside", "above", "blocks", "colon"],
)
def test_a_chain_s_name_is_its_name(layout):
    assert read(layout.format(GAPPED, INSULIN)) == [("HC", GAPPED), ("LC", INSULIN)]


def test_a_patent_s_title_is_a_name():
    text = f"SEQ ID NO: 7\n{BETA}\n\nSEQ ID NO: 8 {INSULIN}"
    assert read(text) == [("SEQ_ID_NO_7", BETA), ("SEQ_ID_NO_8", INSULIN)]


def test_a_name_above_a_wrapped_sequence_is_one_question():
    text = f"GLOBIN\n{wrap(BETA)}"
    assert read(text, {asked(text).subject: 0}) == [("pasted_text", BETA)]


@pytest.mark.parametrize("header", ["", ">beta\n"])
def test_lines_are_one_sequence_or_two_as_the_user_says(header):
    text = f"{header}{INSULIN}\n{header and chr(10)}{BETA}"
    question = asked(text)
    assert question.readings[1].startswith("2 sequences: MALWMRLLPL…, VHLTPEEKSA…")
    assert [residues for _, residues in read(text, {question.subject: 0})] == [INSULIN + BETA]
    assert [residues for _, residues in read(text, {question.subject: 1})] == [INSULIN, BETA]


def test_numbers_that_start_again_part_sequences():
    assert [residues for _, residues in read(f"{THREE}\n{THREE}")] == ["GIVEQCCTSICS"] * 2
    text = "".join(numbered(row.lower(), "{first:9} {row}\n") for row in (BETA, INSULIN))
    assert [residues for _, residues in read(text)] == [BETA, INSULIN]


def test_xaa_is_one_unknown_residue():
    typed = f">beta\n{BETA[:40]}Xaa{BETA[41:]}"
    assert parse_records(typed).items[0].residues == read(typed)[0][1] == f"{BETA[:40]}X{BETA[41:]}"


def test_a_proteoform_s_neighbours_are_no_part_of_it():
    assert parse_records(f">beta\nM.{BETA}.").items[0].residues == BETA
    assert read(f">beta\nM.[Acetyl]-{GAPPED}.G") == [("beta", f"[Acetyl]-{GAPPED}")]


def test_a_repeat_count_is_no_asparagine():
    with pytest.raises(InputError, match=r"character 41: For \(X\)n"):
        parse_scaffolds(f"{BETA[:40]}(X)n{BETA[45:]}")


@pytest.mark.parametrize(
    "remark",
    [
        "expressed with MGSSHHHHHHSSG and then purified on a nickel column",
        "PURIFICATION WAS DONE ON A NICKEL COLUMN AND THEN BY SIZE",
        "SACCHAROMYCES CEREVISIAE LABORATORY REFERENCE ISOLATE",
    ],
)
def test_a_column_of_remarks_is_no_protein(remark):
    text = f"Name,Signal peptide,Sequence,Notes\nbeta,none,{BETA},{remark}"
    assert [(r.name, r.residues) for r in parse_records(text).items] == [("beta", BETA)]
