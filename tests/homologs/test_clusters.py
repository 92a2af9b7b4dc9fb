import numpy as np
import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.homologs.clusters import cluster, hold_out_clusters, stratified_split
from gapfill_gui.sequences.types import Record
from tests.filling.ensemble.small_model import family

FAMILIES = [family(4, 200, divergence=0.005, seed=seed)[1] for seed in range(10)]
RECORDS = [record for members in FAMILIES for record in members]


def test_relatives_and_fragments_share_a_cluster_and_strangers_do_not():
    fragment = Record("fragment", RECORDS[0].residues[40:120])
    *numbers, of_fragment = cluster([*RECORDS, fragment], 0.95)
    assert [len(set(each)) for each in np.reshape(numbers, (10, 4))] == [1] * 10
    assert len(set(numbers)) == 10
    assert of_fragment == numbers[0]


def test_whole_clusters_are_held_out():
    kept, held = hold_out_clusters(RECORDS, 0.2, 0.95, seed=1)
    assert (len(kept), len(held)) == (32, 8)
    assert all(set(each) <= set(kept) or set(each) <= set(held) for each in FAMILIES)
    assert held != hold_out_clusters(RECORDS, 0.2, 0.95, seed=2)[1]


@pytest.mark.parametrize("records", [[], FAMILIES[0]])
def test_fewer_than_two_clusters_is_said_plainly(records):
    with pytest.raises(InputError, match="two clusters"):
        hold_out_clusters(records, 0.2, 0.95, seed=1)


def test_a_stratified_split_keeps_shares_and_trains_on_a_class_seen_once():
    labels = np.repeat([0, 1, 2], [50, 10, 1])
    training, validation = stratified_split(labels, 0.2, seed=42)
    assert np.bincount(labels[validation]).tolist() == [10, 2]
    assert sorted([*training, *validation]) == list(range(61))
