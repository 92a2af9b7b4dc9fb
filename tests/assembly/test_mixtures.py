"""Mixtures of antibodies, from faultless reads or with one fault at a time."""

import numpy as np
import pytest

from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.assembly.confidence import residue_chances
from gapfill_gui.assembly.drafting import Drafts, draft_chains
from gapfill_gui.assembly.germline_families import (
    NONE_GIVEN,
    joining_family,
    variable_family,
)
from gapfill_gui.assembly.haplotypes import Haplotype, ReadColumns, gene_tables
from gapfill_gui.assembly.laying import LaidReads
from gapfill_gui.assembly.phasing import Phasing
from gapfill_gui.assembly.placing import Sample
from gapfill_gui.assembly.search import Draft, Setting
from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.sequences.residues import merge_isoleucine as seen
from tests.assembly.samples import HEAVY_DOMAIN, IGG1, OTHER_HEAVY_DOMAIN, assembled, tiled
from tests.filling.evidence.samples import read_set

FIRST, SECOND = seen(HEAVY_DOMAIN), seen(OTHER_HEAVY_DOMAIN)
# Of the first's genes, with other loops. It shares the 36 residues before CDR3.
SIBLING = (
    FIRST.replace("TSGYSWN", "KHGFAWS")
    .replace("ASLTYDGSTNY", "GYLHWDASPRY")
    .replace("GSHYFGHWH", "MPTEVKYRL")
)


def sample_of(peptides):
    return Sample(ReadIndex.of([read_set(peptides)]))


def deeply(chain):
    return [read for size in (12, 14, 16) for read in tiled(chain, size)]


@pytest.mark.parametrize(
    ("read", "differing"),
    [
        ("SLRLSCAVSGYSLT", []),
        ("SLRLSCAVGSYSLT", []),
        ("EVQLVESNGLVQPG", []),
        ("SLRLSCAWSGYSLT", [23]),
        ("HWHFAVWGAGTTVTVS", [112, 115]),
        ("SLRLSCAVSGYGSLTSG", [27]),
    ],
    ids=["same", "swapped", "N for GG", "substituted", "another J", "adduct"],
)
def test_a_read_is_laid_by_mass_and_stays_in_step_after_an_adduct(read, differing):
    laid = LaidReads.of(sample_of([read]), FIRST)
    assert len(set(laid.places)) == len(laid.places) >= 14
    assert laid.places[~laid.agrees].tolist() == differing


def test_no_read_may_belong():
    assert not len(LaidReads.of(sample_of(["PEPTLDEK"]), FIRST).reads)


def best_swap(peptides, *sequences):
    """The two sequences after the exchange that the reads favour most."""
    variable, joining = (
        family.template(np.full(len(family.rows), 1 / len(family.rows)))
        for family in (variable_family("heavy"), joining_family("heavy"))
    )
    sample = sample_of(peptides)
    setting = Setting(variable + joining, sample)
    one, other = (Haplotype.of(Draft(setting, sequence, {})) for sequence in sequences)
    phasing = Phasing(gene_tables("heavy", NONE_GIVEN), ReadColumns.of(sample, [one, other], []))
    (swaps,) = phasing.swaps([one, other])
    best = swaps.taken[swaps.gains.argmax()]
    return {one.taking(other, best).sequence, other.taking(one, best).sequence}


def test_whole_reads_undo_a_crossover_at_a_shared_stretch():
    (a, b), (c, d) = FIRST.split("AVYYCAR"), SECOND.split("AVYYCAR")
    crossed = a + "AVYYCAR" + d, c + "AVYYCAR" + b
    assert best_swap(tiled(FIRST) + tiled(SECOND), *crossed) == {FIRST, SECOND}


def test_reads_that_have_gone_wrong_link_no_loop():
    # No sound read is long enough to link a V gene to its loop. Depth does.
    sound = tiled(FIRST, 9) + tiled(FIRST, 8) + tiled(FIRST, 7) + tiled(SECOND, 8)
    astray = [f"NSLRAEDTAVY{junk}STY" for junk in ("KHWM", "WPEH", "HMKW", "MWHP")]
    assert best_swap(sound + astray, FIRST, SECOND) == {FIRST, SECOND}


def test_each_antibody_gets_its_own_domain_and_none_is_made_up():
    assembly, chains = assembled(tiled(FIRST) + tiled(SECOND), antibodies=3)
    assert sorted(chains.values()) == [FIRST, SECOND]
    assert not assembly.holds_more and "only 2 of the 3" in " ".join(assembly.notes)


def test_asked_for_one_it_gives_the_deeper_and_tells_of_a_sibling_of_the_same_genes():
    assembly, chains = assembled(deeply(SIBLING) + tiled(FIRST))
    assert chains == {"heavy": SIBLING}
    assert assembly.holds_more and "at least 1 more heavy" in " ".join(assembly.notes)


def test_loops_that_no_read_links_are_not_sure_together_and_each_lists_the_other():
    (entry,) = assembled(tiled(FIRST) + tiled(SIBLING))[0].entries
    known = seen(entry.scaffold.residues)
    assert "EDTAVYYC" in known
    assert not any(loop in known for loop in ("HYFGH", "TEVKY"))
    fills = " ".join(seen(fill.sequence) for state in entry.states for fill in state.assembled)
    assert all(loop in fills for loop in ("HYFGH", "TEVKY"))


def test_a_cdr3_that_another_chain_has_too_is_in_doubt_and_a_framework_is_not():
    sample = sample_of(tiled(FIRST))
    (chain,) = draft_chains(sample, (), 1, UNWATCHED).chains
    alone, shared = (
        residue_chances(Drafts([chain] * count, sample, []).weighed()[0]) for count in (1, 2)
    )
    loop, framework = FIRST.index("FGHW"), FIRST.index("WLRQ")
    assert shared[loop] < 0.9 < min(alone[loop], shared[framework])


@pytest.mark.parametrize(("isotype", "is_sure"), [("IGHG1", True), ("IGHG4", False)])
def test_where_the_isotypes_of_a_mixture_differ_no_chain_is_sure(isotype, is_sure):
    other = next(gene for gene in genes("constant", "heavy") if gene.name == isotype).residues
    reads = deeply(FIRST + IGG1[:98]) + tiled(SECOND + other[:98])
    entries = assembled(reads, antibodies=2)[0].entries
    assert ["PSSKSTSGGTA" in entry.scaffold.residues for entry in entries] == [is_sure] * 2
    assert all("VKDYFPEPVTVSW" in entry.scaffold.residues for entry in entries)
