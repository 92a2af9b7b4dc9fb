"""The prior over a fill's modifications, against listing every form by hand."""

from collections import Counter
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.filling.chemistry.variants import MAX_MODIFICATIONS, ModificationPrior
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import VARIABLE_MODIFICATIONS, PlacedModification
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

DECLARED = (*VARIABLE_MODIFICATIONS["acetyl"], *VARIABLE_MODIFICATIONS["methyl"])
DETECT = Chemistry(detect_cysteine=True)


def prior_at(position, chemistry, rates):
    return ModificationPrior(Scaffold("", "AAAA", (Gap(position),)), 0, chemistry, rates)


@settings(max_examples=40)
@given(st.text("KRAC", min_size=1, max_size=5))
def test_each_mass_has_the_probability_of_all_the_forms_that_weigh_it(fill):
    def choices(at):
        sited = (m for m in DECLARED if fill[at] in m.residues)
        return [None, *(m for m in sited if at == 0 or not m.n_terminal_only)]

    expected = Counter()
    for form in product(*map(choices, range(len(fill)))):
        placed = [PlacedModification(at, m) for at, m in enumerate(form) if m]
        if len(placed) <= MAX_MODIFICATIONS:
            odds = prod(0.3 if p.modification.n_terminal_only else 0.05 for p in placed)
            expected[round(MassScale().weigh(fill, placed), 3)] += odds

    prior, found = prior_at(0, Chemistry(variable=DECLARED), Rates()), Counter()
    variants = prior.variants([fill])
    masses = prior.masses([fill], variants, MassScale())
    for mass, weight in zip(masses.tolist(), variants.weights, strict=True):
        found[round(mass, 3)] += weight
    assert found == pytest.approx({m: odds / expected.total() for m, odds in expected.items()})


def test_all_the_cysteines_of_a_fill_have_one_treatment():
    prior = prior_at(2, DETECT, Rates.usual(DETECT))
    (forms,) = prior.modified(["CAC"], prior.variants(["CAC"]), most=100)
    assert sum(form.share for form in forms) == pytest.approx(1)
    for _, placed in forms:
        assert len(placed) in (0, 2) and len({each.modification for each in placed}) < 2


def test_an_asparagine_before_a_glycine_is_the_one_that_deamidates():
    mass = GapMass(MassScale().weigh("NADG"), 4)
    target = MassTarget(mass, prior_at(2, DETECT, Rates.usual(DETECT)))
    ((best, other),) = target.prior.modified(["NANG"], target.variants(["NANG"]), most=2)
    assert (best.modifications[0].position, other.modifications[0].position) == (2, 0)
    assert best.share > 2 * other.share


def test_the_likelihood_is_a_density_over_all_that_might_be_measured():
    prior, step = (
        prior_at(2, DETECT, Rates(oxidation=0.3, isotope_error=0.2, wide_error=0.3)),
        0.002,
    )
    centres = MassScale().weigh("AM") + np.add.outer([0, 15.995], [-1.003, 0, 1.003]).ravel()
    masses = np.add.outer(centres, np.arange(-0.07, 0.07, step)).ravel()
    densities = [MassTarget(GapMass(mass, 4), prior).likelihoods(["AM"])[0] for mass in masses]
    assert sum(densities) * step == pytest.approx(1, abs=0.03)
