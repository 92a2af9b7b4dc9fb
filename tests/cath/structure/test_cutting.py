import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from gapfill_gui.cath.structure.cutting import cut_domains
from gapfill_gui.cath.structure.leftovers import tidied
from gapfill_gui.structures.disorder import ordered_residues
from gapfill_gui.structures.edits import Edge, merge, move_boundary, split
from gapfill_gui.structures.types import Chain, Domain
from tests.structures.entries import CAPSID, RECEPTOR_COMPLEX, UROKINASE, example_chain

HELICAL = example_chain(CAPSID, "A")
NANOBODY = example_chain(RECEPTOR_COMPLEX, "N")


def cut(chain):
    return [each.domain for each in cut_domains(chain, ordered_residues(chain))]


def joined(*backbones):
    backbone = np.concatenate(backbones).astype(np.float32)
    return Chain("A", "A" * len(backbone), backbone)


def stretched(size, start):
    steps = np.arange(size)[:, None, None]
    return start + np.zeros((size, 3, 3)) + steps * [3.3, 0, 0] + steps % 2 * [0, 1.9, 0]


@pytest.mark.parametrize("name", "NB", ids=["nanobody", "propeller"])
def test_one_domain_stays_whole(name):
    chain = example_chain(RECEPTOR_COMPLEX, name)
    (domain,) = cut(chain)
    assert len(domain) > 0.9 * len(chain)


def test_a_serine_protease_has_two_barrels():
    assert [90 < len(domain) < 150 for domain in cut(example_chain(UROKINASE, "U"))] == [True] * 2


def test_an_inserted_domain_leaves_its_host_discontinuous():
    host = NANOBODY.backbone
    chain = joined(host[:42], HELICAL.backbone + 300, host[42:])
    assert cut(chain) == [Domain(((0, 42), (112, 198))), Domain(((42, 112),))]


def test_a_long_linker_is_left_unassigned():
    linker = stretched(60, NANOBODY.backbone[-1] + 100)
    first, second = cut(joined(NANOBODY.backbone, linker, HELICAL.backbone - 300))
    assert first.spans[-1][1] < 128 + 5
    assert second.spans[0][0] > 188 - 5


def test_low_confidence_trims_a_tail_but_not_a_short_loop():
    plddt = np.full(128, 90, np.float32)
    plddt[:12] = plddt[100:108] = 30
    (domain,) = cut(replace(NANOBODY, plddt=plddt))
    ((start, stop),) = domain.spans
    assert (abs(start - 12) <= 2, stop) == (True, 128)


def test_a_chain_that_is_not_folded_has_no_domain():
    assert cut(joined(stretched(120, 0))) == []


def test_a_piece_that_touches_nothing_joins_no_domain():
    stray = HELICAL.backbone[10:34] - HELICAL.backbone[10, 1] + NANOBODY.backbone[-1, 1] + 40
    assert cut(joined(NANOBODY.backbone, stray)) == [Domain(((0, 128),))]


def test_a_lone_helix_is_no_domain():
    short = example_chain(RECEPTOR_COMPLEX, "B").backbone[:34]
    assert cut(joined(short + 200, NANOBODY.backbone)) == [Domain(((34, 162),))]


def helix(size, start):
    turns = np.radians(100) * np.arange(size)
    points = np.stack([1.5 * np.arange(size), 2.3 * np.cos(turns), 2.3 * np.sin(turns)], axis=1)
    return start + points[:, None].repeat(3, axis=1)


def test_a_helix_as_long_as_a_coiled_coil_is_listed_without_a_probability():
    chain = joined(helix(70, 200), NANOBODY.backbone, helix(40, -200))
    coil, nanobody = cut_domains(chain, ordered_residues(chain))
    assert (coil.domain, coil.probability) == (Domain(((0, 70),)), None)
    assert nanobody.domain == Domain(((70, 198),))


def test_an_end_of_a_predicted_domain_is_trimmed_where_its_plddt_dips():
    plddt = np.full(128, 95, np.float32)
    plddt[:6] = plddt[60:66] = 72
    (domain,) = cut(replace(NANOBODY, plddt=plddt))
    ((start, stop),) = domain.spans
    assert (start, stop > 122) == (6, True)


def test_free_ends_are_trimmed_in_a_predicted_model_but_not_in_a_crystal():
    chain = joined(NANOBODY.backbone, stretched(4, NANOBODY.backbone[-1, 1] + 20))
    every = np.arange(132)
    predicted = replace(chain, plddt=np.full(132, 90, np.float32))
    assert tidied(chain, every, every >= 0) == chain.whole
    assert 122 < tidied(predicted, every, every >= 0).spans[-1][1] <= 128


def test_a_domain_alone_is_surer_than_a_barrel_that_packs_against_another():
    chances = [
        [each.probability for each in cut_domains(chain, ordered_residues(chain))]
        for chain in (NANOBODY, example_chain(UROKINASE, "U"))
    ]
    [alone], barrels = chances
    assert 1 > alone > 0.95
    assert alone > max(barrels)


def test_a_long_chain_whose_domains_touch_is_cut_in_little_memory():
    # Copies of a domain in a row, each as near to the last as it can be without a clash.
    points = NANOBODY.alpha_carbons
    step = next(x for x in range(10, 60) if cdist(points, points + np.array([x, 0, 0])).min() > 5)
    chain = joined(*(NANOBODY.backbone + np.array([step * i, 0, 0]) for i in range(40)))
    tracemalloc.start()
    domains = cut(chain)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    expected = np.array([[(128 * i, 128 * (i + 1))] for i in range(40)])
    assert np.array([domain.spans for domain in domains]) == pytest.approx(expected, abs=3)
    assert peak < 150e6


def test_cuts_do_not_depend_on_the_orientation():
    chain = example_chain(UROKINASE, "U")
    turned = replace(chain, backbone=chain.backbone[..., [1, 2, 0]] + 25)
    assert cut(turned) == cut(chain)


DOMAINS = (Domain(((5, 40), (80, 100))), Domain(((40, 70),)))


@given(st.sampled_from([(0, 0), (0, 1), (1, 0)]), st.sampled_from(Edge), st.integers(-5, 120))
def test_a_moved_boundary_never_makes_domains_overlap(span, end, position):
    edited = move_boundary(DOMAINS, *span, end, position)
    held = np.concatenate([domain.positions for domain in edited])
    assert len(set(held)) == len(held)
    assert held.min() >= 0


def test_residues_given_up_go_to_the_neighbour_or_to_nobody():
    assert move_boundary(DOMAINS, 1, 0, Edge.START, 45) == (
        Domain(((5, 45), (80, 100))),
        Domain(((45, 70),)),
    )
    assert move_boundary(DOMAINS, 1, 0, Edge.STOP, 60) == (DOMAINS[0], Domain(((40, 60),)))


def test_merging_undoes_a_split():
    parted = split(DOMAINS, 0, 90)
    assert parted == (Domain(((5, 40), (80, 90))), DOMAINS[1], Domain(((90, 100),)))
    assert merge(parted, 0, 2) == DOMAINS


def test_a_string_of_twenty_domains_gives_twenty():
    chain = joined(*(NANOBODY.backbone + np.array([70 * i, 0, 0]) for i in range(20)))
    assert cut(chain) == [Domain(((128 * i, 128 * (i + 1)),)) for i in range(20)]
