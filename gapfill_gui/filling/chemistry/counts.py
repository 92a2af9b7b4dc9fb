"""The modifications that reads, spectra and the scaffolds' known residues show outright."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from gapfill_gui.filling.chemistry.rates import TREATMENT_PRIORS, Treatment
from gapfill_gui.filling.chemistry.variants import DEAMIDATION, OXIDATION
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.types import Scaffold

# By the field of `Rates`: the modification, and the residue of which it is a share.
RATED = {"oxidation": (OXIDATION, "M"), "deamidation": (DEAMIDATION, "N")}
# Another modification of cysteine is a treatment if it is this heavy, in Da, and on most of them.
_LIGHTEST_REAGENT = 20  # by hand
# The most log-odds that writing gives a treatment: a tool spells the one that it was told of.
_WRITTEN_WORTH = 7.0  # by hand


@dataclass(frozen=True)
class ChemistryCounts:
    """What one `source`, such as "the reads", shows.

    `treatments` counts cysteines, which give a treatment no more than `most_log_odds`. By the field
    of `Rates`, `modified` counts the modified residues and `sites` all those that could be.
    """

    source: str
    treatments: Counter[Treatment]
    most_log_odds: float
    modified: Counter[str] = field(default_factory=Counter)
    sites: Counter[str] = field(default_factory=Counter)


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
    modified = Counter({name: found[site, kind] for name, (kind, site) in RATED.items()})
    sites = Counter({name: sum(t.count(site) for t in texts) for name, (_, site) in RATED.items()})
    return ChemistryCounts(source, treatments, _WRITTEN_WORTH, modified, sites)


def counts_in_reads(read_sets: Sequence[ReadSet]) -> ChemistryCounts:
    written = (
        (reads.residues[offset], kind.modification)
        for reads in read_sets
        for kind in reads.modified
        if not kind.terminus
        for offset in kind.offsets
    )
    return _counted("the reads", [reads.residues for reads in read_sets], written)


def counts_in_scaffolds(scaffolds: Sequence[Scaffold]) -> ChemistryCounts:
    written = (
        (scaffold.residues[placed.position], placed.modification)
        for scaffold in scaffolds
        for placed in scaffold.modifications
        if not placed.terminus
    )
    return _counted("the known residues", [each.residues for each in scaffolds], written)
