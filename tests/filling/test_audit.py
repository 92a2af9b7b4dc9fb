import pytest

import gapfill_gui
from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.filling.audit import audit
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.filling.flags import FlagKind
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record
from tests.filling.evidence.samples import PROTEIN, read_set, tiled
from tests.filling.globins import BETA, GLOBINS

KAPPA = (
    "DIQMTQSPSSLSASVGDRVTITCRASQSISSYLNWYQQKPGKAPKLLIYAASSLQSGVPSRFSGSGSGTDFTLTISSLQPEDFATYYCQQ"
    "SYSTPLTFGGGTKVEIK"
) + genes("constant", "kappa")[0].residues


def digest(protein=PROTEIN):
    return [peptide for size in (10, 13, 16) for peptide in tiled(protein, size)]


def audited(text, peptides=None, homologs=()):
    """The audit, and the known residues once its corrections are made."""
    reads = ReadEvidence([read_set(peptides)]) if peptides is not None else None
    filler = MosaicFiller(homologs, Chemistry(), evidence=[reads] if reads else [])
    scaffold = parse_scaffold(text, "mine")
    found = audit(filler.fill(scaffold), filler, reads)
    return found, apply_corrections(ScaffoldEntry.of(scaffold), found.corrections).scaffold.residues


def flagged(text, found):
    return [(flag.kind, text[flag.start : flag.stop]) for flag in found.flags]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("PSD", "SPD"),
        ("ENV", "EGGV"),
        ("FAG", "FWG"),
        ("DYN", "DN"),
        ("QDKE", "QDWFKE"),
        ("KEGIPPDQQR", "YWSTM"),
        ("EPSD", "WYHAGFMNHW"),
        ("MQIF", "MWIF"),
    ],
)
def test_reads_restore_the_sequence(right, wrong):
    found, residues = audited(PROTEIN.replace(right, wrong), digest())
    assert merge_isoleucine(residues) == merge_isoleucine(PROTEIN) and not found.flags
    assert all(0.6 <= change.probability < 1 for change in found.corrections)


def test_a_right_sequence_under_its_reads_is_clear():
    found, _ = audited(PROTEIN, digest())
    assert (found.corrections, found.flags, found.unchecked) == ((), (), ())


def test_a_loop_is_found_where_the_reads_only_meet():
    peptides = digest(PROTEIN[:35]) + digest(PROTEIN[35:])
    _, residues = audited(
        PROTEIN.replace("QDKEGIPPDQ", "W"),
        peptides,
        [Record("relative", PROTEIN.replace("DKEG", "EKDG"))],
    )
    assert merge_isoleucine(residues) == merge_isoleucine(PROTEIN)


def test_homologs_choose_between_i_and_l_in_a_correction():
    text = PROTEIN.replace("DTIEN", "DTWEN").replace("QLEDG", "QWEDG")
    assert audited(text, digest(), [Record("relative", PROTEIN)])[1] == PROTEIN


def test_a_correction_beside_a_gap_counts_the_known_residues_alone():
    text = PROTEIN.replace("TITLE", "-----").replace("FAG", "FWG")
    assert audited(text, digest())[1] == PROTEIN.replace("TITLE", "")


def test_a_modified_residue_is_not_rewritten():
    assert not audited(PROTEIN.replace("FAG", "FM[+15.995]G"), digest())[0].corrections


def test_a_his_tag_is_not_rewritten():
    tagged = PROTEIN[:40] + "HHHHHH" + PROTEIN[40:]
    assert audited(tagged, digest(tagged.replace("HHHHHH", "HHFQHH")))[1] == tagged


def test_deamidation_is_flagged_and_not_corrected():
    found, residues = audited(PROTEIN, digest(PROTEIN.replace("ENV", "EDV")))
    assert residues == PROTEIN and flagged(PROTEIN, found) == [(FlagKind.D_OR_N, "N")]


def test_residues_that_no_read_holds_are_flagged():
    found, residues = audited(PROTEIN, digest(PROTEIN[:30]) + digest(PROTEIN[42:]))
    assert residues == PROTEIN and flagged(PROTEIN, found) == [(FlagKind.UNCOVERED, PROTEIN[30:42])]


@pytest.mark.parametrize("peptides", [[], digest(BETA)], ids=["none", "unrelated"])
def test_reads_of_no_use_confirm_and_change_nothing(peptides):
    found, residues = audited(PROTEIN, peptides)
    assert residues == PROTEIN and flagged(PROTEIN, found) == [(FlagKind.UNCOVERED, PROTEIN)]


def test_with_nothing_to_compare_no_residue_counts_as_checked():
    assert audited(PROTEIN)[0].unchecked == tuple(range(len(PROTEIN)))
    assert audited(BETA, homologs=GLOBINS)[0].unchecked == ()


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("GTDFTLT", "GTDFWHTLT", "insertion or deletion"),
        ("QQKPGKAP", "QQKKAP", "insertion or deletion"),
        ("SLQPED", "SLQCED", "cysteine"),
        ("YYCQQ", "YYGQQ", "cysteine"),
        ("VQWKVDN", "VQWHVDN", "have K here"),
    ],
)
def test_what_is_unusual_beside_germlines_is_flagged_and_left(right, wrong, reason):
    text = KAPPA.replace(right, wrong)
    found, residues = audited(text)
    (flag,) = found.flags
    assert residues == text and flag.kind is FlagKind.UNUSUAL and reason in flag.reason
    assert abs(flag.start - text.index(wrong) - 3) <= 3


def test_a_germline_with_a_mutated_cdr_is_not_unusual():
    assert not audited(KAPPA.replace("QSISSY", "QDISNY"))[0].flags


@pytest.mark.parametrize("with_reads", [False, True])
def test_l_for_i_in_a_constant_region_is_flagged_whatever_the_reads(with_reads):
    text = KAPPA.replace("VFIFPP", "VFLFPP")
    found, residues = audited(text, digest(text) if with_reads else None)
    assert residues == text and flagged(text, found) == [(FlagKind.I_OR_L, "L")]


def test_reads_settle_what_germlines_find_unusual():
    text = KAPPA.replace("VQWKVDN", "VQWHVDN")
    assert not audited(text, digest(text))[0].flags


def test_the_nearest_genes_are_those_of_the_completed_chain():
    antibody = KAPPA[:107].replace("QSISSYLN", "QDVWHAVA")
    result = gapfill_gui.fill(
        KAPPA[:107].replace("QSISSYLN", "X" * 8), peptides="\n".join(digest(antibody))
    )
    (line,) = (note for note in result.notes if "Nearest genes" in note)
    assert "IGKV1" in line and "(100%), human IGKJ" not in line


@pytest.fixture
def trastuzumab(data):
    return data / "faults/answers", data / "assembly/trastuzumab"


def test_one_framework_mutation_keeps_the_cdrs_and_is_named(trastuzumab):
    faults, sample = trastuzumab
    result = gapfill_gui.fill(
        faults / "one_framework_mutation.fasta", peptides=sample / "reads.csv.gz"
    )
    firsts = [row["sequence"] for row in result.records() if row["rank"] == 1]
    assert firsts == ["QDVNTAVA", "SASFLYS", "QQHYTTPPT"] * 5
    assert sum("G66" in note and "G → R" in note for note in result.notes) == 4


def test_a_germline_ends_as_the_antibody(trastuzumab):
    faults, sample = trastuzumab
    reads, truths = sample / "reads.csv.gz", read_records(sample / "truth.fasta").items
    result = gapfill_gui.fill(faults / "germline_template.fasta", peptides=reads, correct=True)
    chains = result.sequences.values()
    assert [*map(merge_isoleucine, chains)] == [merge_isoleucine(t.residues) for t in truths]
