"""Filled chains as FASTA and ProForma."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.results import SURE
from gapfill_gui.formats.kinds.own import FILLED_MARK, UNCERTAIN_MARK, unmarked
from gapfill_gui.formats.sequences.writing import FastaEntry, fasta_text
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.notation import write_scaffold
from gapfill_gui.sequences.types import Gap, Scaffold


def plain_sequence(scaffold: Scaffold) -> str:
    """Plain residues, with open gaps and unknown orders in notation, so that neither passes."""
    return write_scaffold(replace(scaffold, modifications=()))


def completed_fasta(reviews: Iterable[Review], best: bool = True) -> str:
    """Each chain with its accepted fills and, with `best`, the best fill of each other gap."""
    chains = (_marked(review, best) for review in reviews)
    return fasta_text(FastaEntry(c.name, plain_sequence(c), c.description) for c in chains)


def completed_proforma(reviews: Iterable[Review], best: bool = True) -> str:
    """As `completed_fasta`, with the modifications, and the cysteine setting written on each C."""
    chains = (_alkylated(_marked(review, best), review.chemistry) for review in reviews)
    return fasta_text(FastaEntry(c.name, write_scaffold(c), c.description) for c in chains)


def alternatives_fasta(reviews: Iterable[Review]) -> str:
    """Each chain with its accepted or best fills, and then with each other fill in turn."""
    return fasta_text(entry for review in reviews for entry in _alternatives(review))


def _marked(review: Review, best: bool) -> Scaffold:
    """The chain, with its fills noted in its header so that they cannot come back as evidence."""
    chain = review.completed(best)
    chances = [fill.probability or 0 for fill in review.fills(best) if fill]
    if not chances or UNCERTAIN_MARK in chain.description:
        return chain
    mark = UNCERTAIN_MARK if min(chances) < SURE else FILLED_MARK
    return replace(chain, description=f"{unmarked(chain.description)} {mark}".lstrip())


def _alkylated(scaffold: Scaffold, chemistry: Chemistry) -> Scaffold:
    if not chemistry.cysteine:
        return scaffold
    taken = {placed.position for placed in scaffold.modifications if not placed.terminus}
    sites = (i for i, r in enumerate(scaffold.residues) if r == "C" and i not in taken)
    added = tuple(PlacedModification(site, chemistry.cysteine) for site in sites)
    return replace(scaffold, modifications=scaffold.modifications + added)


def _alternatives(review: Review) -> Iterator[FastaEntry]:
    scaffold, fills = review.scaffold, review.fills()
    variants = {scaffold.name: fills}
    for index, (gap, shown) in enumerate(zip(review.gaps, fills, strict=True)):
        for rank, fill in enumerate(gap.candidates, 1):
            if not shown or fill.sequence != shown.sequence:
                name = f"{scaffold.name}|gap{index + 1}|rank{rank}|{fill.sequence}"
                variants[name] = [*fills[:index], fill, *fills[index + 1 :]]
    for name, variant in variants.items():
        whole = complete(scaffold, variant)
        # Search engines take X for an unknown residue, and no other notation.
        unknown = tuple(Gap(gap.position, (gap.length or 1,) * 2) for gap in whole.gaps)
        yield FastaEntry(name, plain_sequence(replace(whole, gaps=unknown, unordered=())))
