import pytest

from gapfill_gui.filling.mosaic.corrections import from_homologs
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold
from tests.filling.globins import BETA, GLOBINS, beta_with


def corrected(scaffold, homologs=GLOBINS):
    changes = from_homologs(MosaicFiller(homologs, Chemistry()), scaffold).corrections
    return apply_corrections(ScaffoldEntry.of(scaffold), changes).scaffold.residues, changes


def test_a_right_sequence_is_left_alone():
    assert corrected(parse_scaffold(BETA, "beta")) == (BETA, ())


@pytest.mark.parametrize(
    ("right", "misread", "reason"),
    [("YPWTQ", "YWPTQ", "Swapped"), ("DPENFRL", "DPEGGFRL", "equal mass")],
)
def test_a_misreading_is_mended(right, misread, reason):
    residues, (change,) = corrected(beta_with(right, misread))
    assert residues == BETA
    assert reason in change.reason


def test_a_mutation_is_not_an_error():
    assert corrected(beta_with("YPWTQ", "YPRTQ"))[1] == ()


def test_a_modified_residue_stays_in_place():
    assert corrected(beta_with("YPWTQ", "YW[+15.995]PTQ"))[1] == ()


@pytest.mark.parametrize("letter", "IJ")
def test_one_letter_for_both_is_spelled_out(letter):
    assert corrected(parse_scaffold(BETA.replace("L", letter), "beta"))[0] == BETA


def test_i_stays_where_the_scaffold_uses_both_letters():
    assert corrected(beta_with("LHCDK", "IHCDK"))[1] == ()


def test_errors_are_found_in_later_stretches():
    padding = "GSPEDKAT" * 100
    scaffold = parse_scaffold(padding + BETA.replace("YPWTQ", "YWPTQ").replace("L", "I"), "long")
    assert corrected(scaffold)[0] == padding + BETA


def test_the_published_light_chain(data):
    folder = data / "gaps" / "published"
    (scaffold,) = read_scaffolds(folder / "mabcampath_scaffold.txt").items
    truth = read_records(folder / "mabcampath_target.txt").items[0].residues
    for gap in scaffold.gaps:
        truth = truth[: gap.position] + truth[gap.position + gap.length :]
    residues, _ = corrected(scaffold, read_records(folder / "mabcampath_homologs.txt").items)
    assert sum(map(str.__ne__, scaffold.residues, truth)) == 20
    assert sum(map(str.__ne__, residues, truth)) <= 5
