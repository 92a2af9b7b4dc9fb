"""The mass search against brute force, and the chemistry that it obeys."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.mosaic.gap_model import GapModel
from gapfill_gui.filling.mosaic.listed_fills import ListedFills
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.lengths import permitted_lengths
from gapfill_gui.sequences.modifications import (
    CARBAMIDOMETHYL,
    VARIABLE_MODIFICATIONS,
    Modification,
    PlacedModification,
)
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import ALPHABET, PROTON, WATER
from tests.filling.globins import BETA, GLOBINS, beta_with, mass_of

SHORT = ["".join(fill) for size in (1, 2, 3, 4) for fill in product(ALPHABET, repeat=size)]


@cache
def short_masses(kind):
    masses = MassScale(kind).residue_masses()
    return np.array([sum(map(masses.get, fill)) for fill in SHORT])


def fill(scaffold, **chemistry):
    return MosaicFiller(GLOBINS, Chemistry(**chemistry)).fill(scaffold).gaps[0]


@settings(max_examples=15)
@given(
    st.text(ALPHABET, min_size=1, max_size=4),
    st.sampled_from([("monoisotopic", 3, 0.02), ("nominal", 0, 0.02), ("average", 2, 0.3)]),
)
def test_the_search_agrees_with_brute_force(answer, reading):
    kind, decimals, tolerance = reading
    chemistry = Chemistry(average=kind == "average", tolerance=tolerance)
    mass = round(MassScale(kind).weigh(answer), decimals)
    scaffold = beta_with("KGT", f"X{{1,4}}[+{mass:.{decimals}f}]")
    gap = scaffold.gaps[0]
    filler = MosaicFiller(GLOBINS, chemistry)
    aligned = filler.align(scaffold)
    view = GapView(aligned, *aligned.layout.spans[0])
    model = GapModel(filler.network, view, permitted_lengths(gap))

    declared = ModificationPrior(scaffold, 0, chemistry, Rates())
    fitting = [SHORT[i] for i in np.flatnonzero(abs(short_masses(kind) - mass) <= tolerance)]
    wide = ListedFills(model, gap, declared, 1000, UNWATCHED)
    exact = dict(zip(fitting, wide.weigh(fitting), strict=True))
    if len(fitting) <= 1000:
        assert wide.weights == pytest.approx(exact, rel=1e-3)

    usual = ListedFills(model, gap, declared, 10, UNWATCHED)
    best = max(exact, key=exact.get)
    assert usual.weights[best] == pytest.approx(max(usual.weights.values()), rel=1e-3)
    assert usual.weights[best] / usual.total <= exact[best] / sum(exact.values()) + 0.03


def test_a_mass_that_no_residues_have_gets_a_reason():
    gap = fill(beta_with("KGT", "X[+60.500]"))
    assert not gap.candidates
    assert "No fill has this mass" in gap.note


def test_a_glycine_linker_is_found_far_from_the_usual_length():
    assert "G" * 6 in [c.sequence for c in fill(beta_with("KGT", "(XXXXXX)[+342.129]")).candidates]


def test_a_long_heavy_gap_is_filled():
    assert abs(fill(beta_with(BETA[20:125], mass_of(BETA[20:125]))).candidates[0].error) <= 0.02


def test_cysteine_chemistry_is_weighed():
    scaffold = beta_with("ELHCDKL", mass_of("ELHCDKL", CARBAMIDOMETHYL.mass))
    assert fill(scaffold, cysteine=CARBAMIDOMETHYL).candidates[0].sequence == "ELHCDKL"


def test_a_cysteine_with_two_modifications_loses_its_treatment_once():
    both = [PlacedModification(0, Modification(f"{shift:+}", shift)) for shift in (16, 32)]
    weighed = MassScale(cysteine=CARBAMIDOMETHYL).weigh("C", both)
    assert weighed == pytest.approx(MassScale().weigh("C") + 48)


def test_the_wrong_cysteine_setting_gives_a_hint_and_no_sure_fill():
    gap = fill(beta_with("ELHCDKL", mass_of("ELHCDKL", CARBAMIDOMETHYL.mass)))
    assert gap.hints[0].chemistry == Chemistry(cysteine=CARBAMIDOMETHYL)
    assert gap.candidates[0].probability < 0.5


@pytest.mark.parametrize("excess", [WATER, WATER + PROTON])
def test_a_peptide_mass_is_noticed_but_not_shifted(excess):
    gap = fill(beta_with("YPWTQ", mass_of("YPWTQ", excess)))
    assert gap.hints[0].mass == pytest.approx(MassScale().weigh("YPWTQ"), abs=1e-3)
    assert "YPWTQ" not in [each.sequence for each in gap.candidates]
    assert all(each.probability < 0.5 for each in gap.candidates)


def test_a_right_mass_gives_no_hint():
    assert fill(beta_with("YPWTQ", mass_of("YPWTQ"))).hints == ()


def test_a_modification_is_off_until_chosen():
    phospho = VARIABLE_MODIFICATIONS["phospho"]
    scaffold = beta_with("PWTQRFF", mass_of("PWTQRFF", phospho[0].mass))
    off = fill(scaffold)
    assert not any(m.modification in phospho for c in off.candidates for m in c.modifications)
    assert off.hints[0].chemistry.variable == phospho
    best = fill(scaffold, variable=phospho).candidates[0]
    assert best.sequence == "PWTQRFF"
    assert [(m.position, m.modification.name) for m in best.modifications] == [(2, "Phospho")]
    assert abs(best.error) < 1e-3


def test_a_fill_has_at_most_three_modifications():
    phospho = VARIABLE_MODIFICATIONS["phospho"]

    def best(count):
        scaffold = beta_with(
            "KGTFATLSELHCDKLHV", mass_of("KGTFATLSELHCDKLHV", count * phospho[0].mass)
        )
        return fill(scaffold, variable=phospho).candidates

    assert (best(3)[0].sequence, len(best(3)[0].modifications)) == ("KGTFATLSELHCDKLHV", 3)
    assert all(len(each.modifications) <= 3 for each in best(4))


def test_a_terminal_modification_needs_the_terminus():
    acetyl = tuple(m for m in VARIABLE_MODIFICATIONS["acetyl"] if m.n_terminal_only)
    opening = parse_scaffold(mass_of("VHLT", acetyl[0].mass) + BETA[4:], "beta")
    best = fill(opening, variable=acetyl).candidates[0]
    assert (best.sequence, best.modifications[0].position) == ("VHLT", 0)
    inner = fill(beta_with("VYPWT", mass_of("VYPWT", acetyl[0].mass)), variable=acetyl)
    assert not any(m.modification in acetyl for c in inner.candidates for m in c.modifications)


def test_ppm_are_of_the_parent_fragment():
    scaffold = beta_with("YPWTQ", mass_of("YPWTQ", 0.08))

    def found(parent):
        gap = fill(scaffold, tolerance=10, ppm=True, parent_mass=parent)
        return "YPWTQ" in [each.sequence for each in gap.candidates]

    assert found(10_000)
    assert not found(2_000)
