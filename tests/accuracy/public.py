"""The fixed samples of the data folder that floors.toml names. Each returns its figures."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind
from gapfill_gui.training.annotated_spectra import halves
from tests.benchmarks import (
    score_assembly,
    score_audit,
    score_chemistry,
    score_corrections,
    score_mixtures,
    score_reads,
    score_spectra,
)
from tests.benchmarks.score_architecture import TASKS
from tests.benchmarks.score_gaps import cases_in, fill_figures, judge_case
from tests.benchmarks.score_reads import Setting
from tests.benchmarks.score_search import search_figures
from tests.benchmarks.score_top_down import real_figures


def _fills(product, data, kind, folder="cases", every=1):
    cases = cases_in(data / "gaps" / folder)
    return fill_figures([g for case in cases for g in judge_case(product, case, kind, every=every)])


fills_by_length = partial(_fills, kind="length", every=2)
fills_by_mass = partial(_fills, kind="mass", every=2)
fills_by_nominal_mass = partial(_fills, kind="nominal", every=4)
fills_with_misread_flanks = partial(_fills, kind="noisy", every=4)
fills_with_undeclared_chemistry = partial(_fills, kind="modified", every=4)
cdrs_with_their_reads = partial(_fills, kind="mass", folder="peptide_cases")


def search(product, data):
    return search_figures(data)


def real_reads(product, data):
    return score_reads.real(Setting(data, count=1))["both kinds"]


def simulated_reads(product, data):
    return score_reads.simulated(Setting(data, count=21, cases=True))["both kinds"]


def reads_of_an_unrelated_protein(product, data):
    return score_reads.unrelated(Setting(data, count=9, cases=True))["an unrelated protein's reads"]


def germlines_corrected_by_reads(product, data):
    return score_audit.corrected(data, from_germlines=True)["all"]


def true_chains_corrected_by_reads(product, data):
    return score_audit.corrected(data, from_germlines=False)["all"]


def marks_in_real_assemblies(product, data):
    return score_audit.assemblies(data)["all"]


def spectra(product, data):
    (fitted, held_out), rng = halves(data), np.random.default_rng(1)
    tasks = [score_spectra.cut(peptide.residues, GapKind.MASS, rng) for peptide in held_out]
    return score_spectra.spectrum_figures(tasks, [p.spectrum for p in (*fitted, *held_out)])


def modified_residues_in_spectra(product, data):
    return score_chemistry.modified_figures(data)["all"]


fills_by_fragments = partial(_fills, kind="mass", folder="fragment_cases", every=4)


def fills_by_all_scans(product, data):
    return real_figures(data, "all_scans.msalign.gz", every=4)


def fragments_of_another_protein(product, data):
    return real_figures(data, "all_scans.msalign.gz", every=8, swapped=True)


def _corrections(product, data, kind, every):
    sample = score_corrections.misread_cases(data, kind, every)
    return score_corrections.suggestion_figures(product, sample)


corrections_of_misread_scaffolds = partial(_corrections, kind="noisy", every=8)
corrections_of_right_scaffolds = partial(_corrections, kind="mass", every=15)
corrections_of_mabcampath = partial(score_corrections.published_figures, name="mabcampath")


def _classifying(product, data, task, splits=()):
    return TASKS[task].score(product, TASKS[task].load(data, splits))


cath_chains_by_structure = partial(_classifying, task="chains", splits=["test"])
cath_chains_by_sequence = partial(_classifying, task="chain-sequences", splits=["test"])
predicted_by_structure = partial(_classifying, task="predicted", splits=["ted", "model"])
predicted_by_sequence = partial(_classifying, task="predicted-sequences", splits=["ted", "model"])
propellers = partial(_classifying, task="propellers")
rare_folds_by_structure = partial(_classifying, task="structures", splits=["novel"])
families_by_sequence = partial(_classifying, task="families")
shuffled_sequences = partial(_classifying, task="shuffled", splits=["remote"])


def assembled_antibodies(product, data):
    """The thinnest sample and the shortest. `assemble` runs on one core, and takes no --jobs."""
    total = Counter()
    for name in ("trastuzumab_poor", "nanobody_nb6"):
        sample = data / "assembly" / name
        chains = score_assembly.assemble(replace(product, options=()), sample)
        total.update(score_assembly.assembly_figures(score_assembly.read_truths(sample), chains))
    return {"n": total["residues"], **total}


def assembled_mixture(product, data):
    """Three alike antibodies at uneven depths."""
    (mixture,) = score_mixtures.simulated_classes(data, False, 1, [(3, "alike", "uneven")])
    outcome = score_mixtures.judge(mixture, score_mixtures.assemble(mixture.reads, 3), 3)
    figures = score_mixtures.mixture_figures([outcome])
    return {"n": figures["chains"], **figures}
