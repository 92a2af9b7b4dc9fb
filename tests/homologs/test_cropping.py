import numpy as np
import pytest

from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.homologs.cropping import LongHomolog
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import encode, spell
from gapfill_gui.sequences.types import Gap, Record, Scaffold

CHAIN = spell(np.random.default_rng(0).integers(20, size=6000))


def mutated(residues, rate):
    rng, codes = np.random.default_rng(1), encode(residues)
    return spell(np.where(rng.random(len(codes)) < rate, rng.integers(20, size=len(codes)), codes))


@pytest.mark.parametrize("start", [0, 2500, 5600])
def test_a_distant_stretch_finds_its_part(start):
    part = CHAIN[start : start + 400]
    cropped = LongHomolog(Record("long", CHAIN)).around(encode(mutated(part, 0.55)))
    assert part in cropped.residues
    assert len(cropped.residues) <= 1000


def test_a_query_of_unknown_residues_gets_some_part():
    assert LongHomolog(Record("long", CHAIN)).around(encode("X" * 400)).residues in CHAIN


def test_gaps_of_a_long_chain_are_filled_from_a_long_homolog():
    starts, residues = [0, 1500, 4000, 5995], CHAIN
    for start in reversed(starts):
        residues = residues[:start] + residues[start + 5 :]
    gaps = tuple(Gap(start - 5 * number, (5, 5)) for number, start in enumerate(starts))
    filler = MosaicFiller([Record("long", "MKT" * 200 + CHAIN)], Chemistry())
    result = filler.fill(Scaffold("long", residues, gaps))
    assert list(result.first_sequences) == [CHAIN[start : start + 5] for start in starts]
    assert [gap.candidates[0].support for gap in result.gaps] == [1] * 4
