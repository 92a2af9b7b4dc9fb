"""Where the antibodies of a mixture differ in their constant regions.

Reads seldom reach from a variable domain to such a place, so all chains are given the commonest
gene. Where reads hold another too, it is not known whose it is.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gapfill_gui.assembly.domains import VariableDomain
from gapfill_gui.assembly.edits import differences, edited
from gapfill_gui.assembly.placing import WORD
from gapfill_gui.assembly.search import Draft
from gapfill_gui.assembly.template import Edit
from gapfill_gui.reads.index import AMIDE
from gapfill_gui.sequences.alphabet import seen_codes
from gapfill_gui.sequences.residues import merge_isoleucine, spell

# Another gene's residues are read if their words have this support, and this share of the draft's.
_LEAST_SUPPORT = 1.0  # by hand
_LEAST_SHARE = 0.05  # by hand
# A gene is present if this share of its differences from the draft are read.
_PRESENT_FROM = 0.4  # by hand


def with_other_genes(draft: Draft, sharers: Sequence[VariableDomain]) -> Draft:
    """The draft that follows all these domains, contested by other genes that the reads hold."""
    if len(sharers) == 1:
        return draft
    contested: dict[Edit, float] = {}
    for gene in sharers[0].given.beside_shipped("constant", sharers[0].chain):
        edits = _edits(draft.sequence, merge_isoleucine(gene.residues))
        if edits and np.mean([_is_read(draft, edit) for edit in edits]) >= _PRESENT_FROM:
            contested |= dict.fromkeys(edits, -float(np.log(len(sharers) - 1)))
    return replace(draft, contested=contested)


def _edits(sequence: str, gene: str) -> list[Edit]:
    """Without those at the ends, where a part of a gene stops, and those that deamidation makes."""
    amides = (spell(AMIDE[seen_codes(each)]) for each in (sequence, gene))
    return [
        Edit(ours.start, ours.stop, gene[theirs])
        for ours, theirs in differences(*amides)
        if ours.start and ours.stop < len(sequence)
    ]


def _is_read(draft: Draft, edit: Edit) -> bool:
    def support(sequence: str, stop: int) -> float:
        stretch = sequence[max(edit.start - WORD + 1, 0) : stop + WORD - 1]
        return float(np.median(draft.setting.sample.word_support(stretch)[: 1 - WORD]))

    theirs = support(edited(draft.sequence, [edit]), edit.start + len(edit.replacement))
    return theirs >= max(_LEAST_SUPPORT, _LEAST_SHARE * support(draft.sequence, edit.stop))
