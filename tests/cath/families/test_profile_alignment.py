from functools import cache

import numpy as np
import pytest

from gapfill_gui.cath.families.alignment import (
    GAP_COST,
    MATCH_COST,
    STRIDE,
    align,
    as_columns,
    stack_padded,
)
from gapfill_gui.training.families.paths import UNMATCHED, gap_counts, matched_residues


def random_vectors(rng, count, width=32):
    return (rng.normal(size=(count, width)) / width**0.5).astype(np.float32)


def best_score(domain, profile):
    """The definition, cell by cell."""

    @cache
    def ending(column, residue):
        before = [ending(c, r) - GAP_COST for c in range(column) for r in range(residue)]
        if column and residue >= STRIDE:
            before.append(ending(column - 1, residue - STRIDE))
        return profile[column] @ domain[residue] - MATCH_COST + max([0, *before])

    return max(0, *(ending(c, r) for c in range(len(profile)) for r in range(len(domain))))


@pytest.mark.parametrize("seed", range(4))
def test_every_pair_gets_the_best_score_and_a_path_that_earns_it(seed):
    rng = np.random.default_rng(seed)
    domains = [random_vectors(rng, size, width=3) for size in (25, 9, 2)]
    profiles = [random_vectors(rng, size, width=3) for size in (4, 9, 1)]
    found = align(stack_padded(domains), stack_padded(profiles))
    paths = matched_residues(found)
    for i, domain in enumerate(domains):
        for j, profile in enumerate(profiles):
            assert found.scores[j, i] == pytest.approx(best_score(domain, profile), abs=1e-4)
            columns = np.flatnonzero(paths[j, i] != UNMATCHED)
            residues = paths[j, i, columns]
            assert (np.diff(residues) > 0).all()
            earned = (domain[residues] * profile[columns]).sum() - MATCH_COST * len(columns)
            assert earned - GAP_COST * gap_counts(paths[j, i]) == pytest.approx(
                found.scores[j, i], abs=1e-4
            )


def test_an_insertion_of_any_length_is_one_gap():
    rng = np.random.default_rng(0)
    vectors = 2 * random_vectors(rng, 60, width=256)
    inserted = np.concatenate([vectors[:30], np.zeros((41, 256), np.float32), vectors[30:]])
    [[path]] = matched_residues(align(inserted[None], as_columns(vectors)[None]))
    assert path.tolist() == [*range(1, 30, 3), *range(72, 101, 3)]
    assert gap_counts(path) == 1


def test_nothing_alike_gives_no_match():
    found = align(np.ones((1, 9, 2), np.float32), -np.ones((1, 3, 2), np.float32))
    assert found.scores.item() == 0
    assert (matched_residues(found) == UNMATCHED).all()
