from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.cath.kmers.counts import count_kmers, merge_columns
from gapfill_gui.cath.kmers.data import Text
from gapfill_gui.cath.kmers.settings import KmerSizes

TEXTS = st.lists(
    st.builds(Text, st.text("ACDX", max_size=30), st.text("acmZ", max_size=45)), min_size=1
)


def words(string, k, unknown):
    found = (string[i : i + k] for i in range(len(string) - k + 1))
    return Counter(word for word in found if unknown not in word)


@given(TEXTS, st.integers(2, 16), st.integers(2, 32))
def test_counts_give_the_dot_products_of_counted_strings(texts, residue_k, block_k):
    bags = [words(t.residues, residue_k, "X") + words(t.blocks, block_k, "Z") for t in texts]
    expected = [[sum(a[word] * b[word] for word in a) for b in bags] for a in bags]
    counts, keys = count_kmers(texts, KmerSizes(residue_k, block_k))
    assert (counts @ counts.T).toarray().tolist() == expected
    assert len(keys) == len(set().union(*bags))


@given(TEXTS)
def test_merging_columns_keeps_dot_products_with_any_row(texts):
    counts, _ = count_kmers([Text("ACDACDAA"), *texts], KmerSizes(3, 2))
    training = counts[::2]
    merged, merging = merge_columns(training)
    through_merging = ((counts @ merging) @ merged.T).toarray()
    np.testing.assert_allclose(through_merging, (counts @ training.T).toarray(), rtol=1e-5)


def test_the_private_kmers_of_a_domain_become_one_column():
    counts, _ = count_kmers([Text("ACDEFGHIK"), Text("LMNPQRSTV")], KmerSizes(3))
    assert (counts.shape[1], merge_columns(counts)[0].shape[1]) == (14, 2)
