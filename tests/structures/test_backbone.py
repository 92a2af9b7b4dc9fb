import numpy as np
import pytest
from Bio.PDB.vectors import Vector, calc_dihedral

from gapfill_gui.structures.blocks import protein_blocks
from gapfill_gui.structures.geometry import dihedrals
from gapfill_gui.structures.trace import HELIX, STRAND, Trace
from gapfill_gui.structures.types import Chain, Domain
from tests.structures.entries import CAPSID, RECEPTOR_COMPLEX, example_chain

CHAIN = example_chain(CAPSID, "A")


def test_dihedrals_agree_with_biopython():
    points = CHAIN.backbone.reshape(-1, 3)[:30]
    expected = [calc_dihedral(*map(Vector, points[i : i + 4])) for i in range(27)]
    np.testing.assert_allclose(dihedrals(points), expected, atol=1e-3)


def test_blocks_of_a_deposited_helix_are_m():
    blocks = protein_blocks(CHAIN)
    assert (len(blocks), blocks[:2], blocks[-2:], blocks.count("Z")) == (70, "ZZ", "ZZ", 4)
    # The entry's first HELIX record runs from 161 to 175.
    assert blocks[163 - 151 : 172 - 151] == "m" * 9


def test_no_block_reaches_across_a_break():
    whole = protein_blocks(CHAIN)
    broken = protein_blocks(CHAIN.part(Domain(((0, 30), (35, 70)))))
    assert broken == whole[:28] + "ZZZZ" + whole[37:]


@pytest.mark.parametrize("size", [1, 4, 70])
def test_blocks_are_undefined_without_the_other_atoms(size):
    backbone = CHAIN.backbone[:size].copy()
    backbone[:, ::2] = np.nan
    assert protein_blocks(Chain("A", CHAIN.sequence[:size], backbone)) == "Z" * size


def test_secondary_structure_tells_a_receptor_from_a_nanobody():
    receptor, nanobody = (
        Trace(example_chain(RECEPTOR_COMPLEX, name).alpha_carbons).kinds for name in "RN"
    )
    assert (receptor == HELIX).mean() > 0.7 > 0.1 > (receptor == STRAND).mean()
    assert (nanobody == STRAND).mean() > 0.45 > 0.15 > (nanobody == HELIX).mean()
