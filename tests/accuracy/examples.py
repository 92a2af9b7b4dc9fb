"""The fixed samples that floors.toml names and that need no data folder: the shipped examples."""

from functools import partial
from itertools import pairwise

import numpy as np

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.evaluation.simulated_gaps import GapKind, choose_spans, cut_gaps, hide
from gapfill_gui.evaluation.trials import try_filler
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.formats.structures.files import read_structure
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.structures.types import Chain
from tests.benchmarks import (
    cath_samples,
    score_corrections,
    score_intact,
    score_reads,
    score_spectra,
)
from tests.benchmarks.cath_samples import Labelled
from tests.benchmarks.score_architecture import TASKS
from tests.benchmarks.score_gaps import fill_figures
from tests.benchmarks.score_top_down import simulated_figures
from tests.benchmarks.scoring import NEAR_COPY, no_nearer_than
from tests.filling.evidence.samples import read_set, spectrum_of
from tests.filling.globins import GLOBINS

# The example's globins are near one another, so that without a limit almost every fill is right.
MOST_IDENTITY = 0.8
# Model-labelled: the examples' chains that are one domain, with the architecture of their fold.
ONE_DOMAIN = {
    ("1A7G.cif.gz", "E"): "3.30",  # Papillomavirus E2, DNA-binding domain
    ("1A8O.pdb.gz", "A"): "1.10",  # HIV capsid, C-terminal domain
    ("4CUP.cif.gz", "A"): "1.20",  # Bromodomain
    ("7CFN.cif.gz", "A"): "3.40",  # G protein alpha, Ras-like domain
    ("7CFN.cif.gz", "B"): "2.130",  # G protein beta
    ("7CFN.cif.gz", "N"): "2.60",  # Nanobody
    ("7CFN.cif.gz", "R"): "1.20",  # Receptor of seven helices
}


def fills(product):
    """Each third globin from the others, with its gaps written in all four ways."""
    rng, trials = np.random.default_rng(0), []
    for globin in GLOBINS[::3]:
        homologs = no_nearer_than(MOST_IDENTITY, globin.residues, GLOBINS)
        filler = make_filler(FillSettings(), homologs)
        for kind in GapKind:
            trials += try_filler("", filler, kind, cut_gaps(globin, kind, rng))
    return fill_figures(trials)


def intact_mass(product):
    """A gap of each fifth globin, with a mass that hides each ordinary change in turn."""
    targets = [(g, no_nearer_than(NEAR_COPY, g.residues, GLOBINS)) for g in GLOBINS[::5]]
    found = score_intact.outcomes(targets, average=True, tolerance=1)
    return score_intact.intact_figures(score_intact.ordinary(found))


def _with_a_swap(peptide, rng):
    at = rng.integers(len(peptide) - 1)
    return peptide[:at] + peptide[at + 1] + peptide[at] + peptide[at + 2 :]


def reads(product):
    """Globins without homologs, read four times over. A third of the reads swap two residues."""
    rng, judged = np.random.default_rng(0), []
    for globin in GLOBINS[::6]:
        starts = rng.integers(len(globin.residues) - 11, size=len(globin.residues) // 3)
        peptides = [globin.residues[start : start + 12] for start in starts]
        peptides[::3] = [_with_a_swap(peptide, rng) for peptide in peptides[::3]]
        evidence = ReadEvidence([read_set(peptides)])
        for _, task in score_reads.tasks(Scaffold(globin.name, globin.residues), rng):
            judged += score_reads.first_fills(task, reads=evidence)
    return fill_figures(judged)


def top_down(product):
    return simulated_figures(seeds=4)


def spectra(product):
    """A peptide of each globin. Its spectrum lacks the ions of three of its eleven bonds."""
    rng = np.random.default_rng(0)
    starts = rng.integers(100, size=len(GLOBINS))
    peptides = [g.residues[start : start + 12] for g, start in zip(GLOBINS, starts, strict=True)]
    given = [spectrum_of(p, missing=rng.permutation(11)[:3] + 1) for p in peptides]
    tasks = [score_spectra.cut(peptide, GapKind.MASS, rng) for peptide in peptides]
    return score_spectra.spectrum_figures(tasks, given)


def corrections(product):
    """Each fourth globin, with I written L and some neighbours swapped, from the others."""
    rng, scaffolds, truths = np.random.default_rng(0), [], []
    for globin in GLOBINS[::4]:
        whole = Scaffold(globin.name, globin.residues)
        spans = choose_spans(whole, rng)
        scaffolds.append(hide(whole, spans, GapKind.NOISY, rng).scaffold)
        truths.append(hide(whole, spans, GapKind.MASS, rng).scaffold)
    others = [globin for globin in GLOBINS if globin not in GLOBINS[::4]]
    sample = score_corrections.Misread(scaffolds, truths, others)
    return score_corrections.suggestion_figures(product, [sample])


def _domains():
    found = {}
    for (name, chain_id), code in ONE_DOMAIN.items():
        chains = read_structure(RESOURCES / "examples/structures" / name).chains
        (chain,) = (chain for chain in chains if chain.name == chain_id)
        found[name[:4] + chain_id] = Labelled.whole(chain, code)
    return found


def _fused(parts):
    """Chains joined end to end where they lie, so that each is a domain with known bounds."""
    sequence = "".join(part.chain.sequence for part in parts)
    chain = Chain("fused", sequence, np.concatenate([part.chain.backbone for part in parts]))
    ends = np.cumsum([len(part.chain) for part in parts]).tolist()
    domains = [set(range(start + 1, end + 1)) for start, end in pairwise([0, *ends])]
    return Labelled(chain, domains, [part.codes[0] for part in parts])


def _cutting_and_classifying(product, task):
    """The one-domain chains, and those that touch in the G protein's complex, fused."""
    domains = _domains()
    fusions = [_fused([domains[f"7CFN{c}"] for c in ids]) for ids in ("AB", "NA", "RA", "RABN")]
    return TASKS[task].score(product, [*domains.values(), *fusions])


chains_by_structure = partial(_cutting_and_classifying, task="chains")
chains_by_sequence = partial(_cutting_and_classifying, task="chain-sequences")


def shuffled_sequences(product):
    globins = [Labelled.whole(Chain(globin.name, globin.residues), "1.10") for globin in GLOBINS]
    return TASKS["shuffled"].score(product, cath_samples.shuffled([*globins, *_domains().values()]))
