"""The modifications that reads, spectra and the scaffolds' known residues show outright."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from gapfill_gui.filling.chemistry.rates import TREATMENT_PRIORS, Treatment
from gapfill_gui.filling.chemistry.variants import DEAMIDATION, OXIDATION
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

# By the field of `Rates`: the modification, and the residue of which it is a share.
RATED = {"oxidation": (OXIDATION, "M"), "deamidation": (DEAMIDATION, "N")}
# Another modification of cysteine is a treatment if it is this heavy, in Da, and on most of them.
_LIGHTEST_REAGENT = 20  # by hand
# The most log-odds that writing gives a treatment: a tool spells the one that it was told of.
_WRITTEN_WORTH = 7.0  # by hand
# A known N is found in reads by the two residues on each side, for at most so many of them.
_AROUND_ASPARAGINE = re.compile("(?=(..)N(..))")
_MOST_ASPARAGINES = 30  # by hand


@dataclass(frozen=True)
class ChemistryCounts:
    """What one `source`, such as "the reads", shows.

    `treatments` counts cysteines, which give a treatment no more than `most_log_odds`. By the field
    of `Rates`, `shares` of the residues are modified, out of so many `sites`. `reads` has the text
    of any reads, with I written L.
    """

    source: str
    treatments: Counter[Treatment]
    most_log_odds: float
    shares: dict[str, float] = field(default_factory=dict)
    sites: dict[str, int] = field(default_factory=dict)
    reads: str = field(default="", repr=False)

    def beside(self, scaffolds: Sequence[Scaffold]) -> "ChemistryCounts":
        """With the deamidation that the reads show by having D where the scaffolds have N."""
        if not self.reads:
            return self
        known = (_AROUND_ASPARAGINE.findall(merge_isoleucine(s.residues)) for s in scaffolds)
        as_d = []
        for left, right in set(islice(chain.from_iterable(known), _MOST_ASPARAGINES)):
            n, d = (self.reads.count(f"{left}{residue}{right}") for residue in "ND")
            as_d += [d / (n + d)] if n + d else []
        if not as_d:
            return self
        written = self.shares.get("deamidation", 0)
        share = written + (1 - written) * sum(as_d) / len(as_d)
        return replace(
            self,
            shares=self.shares | {"deamidation": share},
            sites={"deamidation": len(as_d)} | self.sites,
        )


def _counted(
    source: str, texts: Sequence[str], written: Iterable[tuple[str, Modification]]
) -> ChemistryCounts:
    """`written` has the residue under each modification of the `texts`.

    A bare C is not counted, since people and tools leave out what every cysteine carries.
    """
    found = Counter(written)
    cysteines = sum(text.count("C") for text in texts)
    treatments: Counter[Treatment] = Counter()
    for (residue, modification), count in found.items():
        is_reagent = modification.mass > _LIGHTEST_REAGENT and 2 * count > cysteines
        if residue == "C" and (modification in TREATMENT_PRIORS or is_reagent):
            treatments[replace(modification, residues="C")] += count
    # A source that shows none of a modification may not have looked for it.
    shown = {name: (site, n) for name, (kind, site) in RATED.items() if (n := found[site, kind])}
    sites = {name: sum(text.count(site) for text in texts) for name, (site, _) in shown.items()}
    shares = {name: min(count / sites[name], 1) for name, (_, count) in shown.items()}
    return ChemistryCounts(source, treatments, _WRITTEN_WORTH, shares, sites)


def counts_in_reads(read_sets: Sequence[ReadSet]) -> ChemistryCounts:
    written = (
        (reads.residues[offset], kind.modification)
        for reads in read_sets
        for kind in reads.modified
        if not kind.terminus
        for offset in kind.offsets
    )
    text = merge_isoleucine("".join(reads.residues for reads in read_sets))
    return replace(_counted("the reads", [text], written), reads=text)


def counts_in_scaffolds(scaffolds: Sequence[Scaffold]) -> ChemistryCounts:
    written = (
        (scaffold.residues[placed.position], placed.modification)
        for scaffold in scaffolds
        for placed in scaffold.modifications
        if not placed.terminus
    )
    return _counted("the known residues", [each.residues for each in scaffolds], written)
