"""Confidence falls with the distance from the shipped germlines."""

from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.types import Record
from tests.filling.globins import mass_of

HUMAN = (
    "EVQLLESGGGLVQPGGSLRLSCAASGFTFSSYAMSWVRQAPGKGLEWVSAISGSGGSTYYADSVKGRFTISRDNSKNTLYLQMNSLRAEDTAVYYC"
    "AKDYFDYWGQGTLVTVSS"
)
# Model-written, after a chicken's heavy chain.
CHICKEN = (
    "AVTLDESGGGLQTPGRALSLVCKASGFTFSSYNMGWVRQAPGKGLEFVAGIDNTGRYTGYGSAVKGRATISRDNGQSTVRLQLNNLRAEDTGTYYC"
    "AKAAGSGYCGWTAGSIDAWGHGTEVIVSS"
)


def gap_in(chain, homologs=()):
    scaffold = parse_scaffold(chain.replace("RQAPG", mass_of("RQAPG")), "heavy")
    gap = MosaicFiller(homologs, Chemistry()).fill(scaffold).gaps[0]
    assert gap.candidates[0].sequence == "RQAPG"
    return gap


def test_germlines_alone_make_no_fill_of_another_species_sure():
    near, far = gap_in(HUMAN), gap_in(CHICKEN)
    assert near.candidates[0].probability > 0.99 and not near.note
    assert 0.7 < far.candidates[0].probability < 0.9 and "germlines count for less" in far.note


def test_homologs_of_its_own_species_do():
    relatives = [Record(loop, CHICKEN.replace("DNTGRY", loop)) for loop in ("SSSGSY", "GNDGSN")]
    gap = gap_in(CHICKEN, relatives)
    assert gap.candidates[0].probability > 0.95 and not gap.note
