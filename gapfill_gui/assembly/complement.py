"""The domain that adds most to a mixture's others, by a beam search over its columns.

Each sequence of the beam remembers how it fits every read that is under way, and every gene.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.assembly.haplotypes import ABSENT, Haplotype
from gapfill_gui.assembly.phasing import Phasing
from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.sequences.residues import SYMBOLS, Codes

_WIDTH = 24  # by hand
# Only so many genes are tried: those that would score best if reads were not whole.
_GENES = 32  # by hand
# Sequences of one gene that end in this many equal columns have nearly the same future.
_REJOINED = 12  # by hand
# In nats: a read that has lost less as another domain's is left to that.
_NEGLIGIBLE = 0.05  # by hand


def complement(phasing: Phasing, others: Sequence[Haplotype]) -> Codes:
    """By column: the codes of the domain that `phasing` scores best beside the others."""
    # [column, read]: the least that a read has lost before the column, as another domain's.
    losses = phasing.losses(others) if others else phasing.costs[None]
    elsewhere = np.insert(losses.cumsum(axis=1).min(axis=0), 0, 0, axis=0)
    # A read that another domain has in full costs nothing, whatever this one has.
    reads = np.flatnonzero(elsewhere[-1] > _NEGLIGIBLE)
    said, costs, elsewhere = phasing.codes[:, reads], phasing.costs[:, reads], elsewhere[:, reads]
    offered = phasing.counts > 1
    bonus = (phasing.worth * (phasing.held(others) == 0) - phasing.charges).astype(np.float32)

    # [sequence, read]: what it has lost as this domain's.
    lost = np.zeros((1, len(reads)), np.float32)
    texts, endings, scores = np.full((1, 1), 0, np.uint8), np.zeros(1, np.int64), np.zeros(1)
    for table in phasing.tables:
        # [column, gene]: the most that is to be had from there on, if reads were not whole.
        values = table.log_chances + bonus[table.columns, :, None]
        hopes = np.cumsum(values.max(axis=1)[::-1], axis=0)[::-1]
        genes = np.argsort(-hopes[0] - table.log_usage, kind="stable")[:_GENES]
        values, hopes = table.log_chances[:, :, genes], np.vstack([hopes[1:, genes], 0 * genes])
        of_genes = np.tile(table.log_usage[genes], (len(scores), 1))
        for at, column in enumerate(range(len(offered))[table.columns]):
            codes = np.union1d(np.flatnonzero(offered[column]), values[at].argmax(axis=0))
            codes = np.union1d(codes, [ABSENT]) if table.exits[at] else codes
            under = np.flatnonzero(costs[column])
            before = lost[:, under]
            after = before[:, None] + costs[column, under] * (said[column, under] != codes[:, None])
            totals = scores + np.minimum(before, elsewhere[column, under]).sum(axis=1)
            totals = totals[:, None] - np.minimum(after, elsewhere[column + 1, under]).sum(axis=2)
            totals -= phasing.charges[column, codes]
            if table.exits[at]:
                totals = totals + _length_scores(texts[:, -1], codes, table.exits[at])
            by_gene = of_genes[:, None] + values[at, codes]
            outlook = by_gene + hopes[at]
            order = np.argsort(-(totals + outlook.max(axis=2)), axis=None)[: 2 * _WIDTH]
            parents, chosen = np.divmod(order, len(codes))
            keys = (endings[parents] * SYMBOLS + codes[chosen]) % SYMBOLS**_REJOINED
            futures = keys * _GENES + outlook[parents, chosen].argmax(axis=1)
            kept = np.sort(np.unique(futures, return_index=True)[1])[:_WIDTH]
            parents, chosen, endings = parents[kept], chosen[kept], keys[kept]
            lost = lost[parents]
            lost[:, under] = after[parents, chosen]
            scores, of_genes = totals[parents, chosen], by_gene[parents, chosen]
            texts = np.column_stack([texts[parents], codes[chosen].astype(np.uint8)])
        scores = scores + of_genes.max(axis=1)
    return texts[scores.argmax(), 1:]


def _length_scores(lasts: Codes, codes: NDArray, ending: float) -> Doubles:
    """[sequence, next code] in a CDR3 that ends here with this chance, unless it has already."""
    ends = codes == ABSENT
    chances = np.where(lasts[:, None] == ABSENT, ends, np.where(ends, ending, 1 - ending))
    with np.errstate(divide="ignore"):
        return np.log(chances)
