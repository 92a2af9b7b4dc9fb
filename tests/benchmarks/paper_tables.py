"""Reproduces the published gap-filling method's tables, as Markdown for docs/methods/ensemble.md.

    python -m tests.benchmarks.paper_tables

It fits all 24 models twice, which takes minutes. Models are cached, so a second run is quick.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from gapfill_gui.cli.options import stderr_progress
from gapfill_gui.evaluation.fill_measures import FillMeasures, mean_measures
from gapfill_gui.evaluation.simulated_gaps import GapKind, hide
from gapfill_gui.evaluation.trials import choose_stretches, try_filler
from gapfill_gui.filling.ensemble.filler import EnsembleFiller
from gapfill_gui.filling.ensemble.samples import MASKED_POSITIONS, WIDTH, masked_windows
from gapfill_gui.filling.ensemble.settings import TITLES, Learner, TrainingSettings, WindowEncoding
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.homologs.clusters import stratified_split
from gapfill_gui.jobs.train.ensemble import ensemble_filler, train_ensemble
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training.data import data_folder

# Validation accuracies as published, in the order of `TrainingSettings.models`.
TABLE_7 = (
    *(0.9421, 0.9353, 0.9529, 0.9508, 0.9517, 0.1114, 0.0953, 0.9294),
    *(0.1385, 0.1533, 0.1537, 0.1533, 0.2245, 0.0496, 0.1028, 0.2058),
    *(0.9265, 0.9077, 0.9274, 0.9293, 0.9128, 0.0492, 0.0524, 0.9023),
)
TABLE_9 = {
    "Accuracy": (0.9541, lambda scores: scores.confusion.accuracy),
    "Macro precision": (0.9384, lambda scores: scores.confusion.macro.precision),
    "Macro recall": (0.9433, lambda scores: scores.confusion.macro.recall),
    "Macro F1": (0.9404, lambda scores: scores.confusion.macro.f1),
    "Weighted precision": (0.9544, lambda scores: scores.confusion.weighted.precision),
    "Weighted F1": (0.9541, lambda scores: scores.confusion.weighted.f1),
    "Top 2": (0.9754, lambda scores: scores.top_k[1]),
    "Top 3": (0.9816, lambda scores: scores.top_k[2]),
    "Top 5": (0.9878, lambda scores: scores.top_k[4]),
}
TABLE_11 = {
    "exact": ("Exact", 0.875),
    "residue_accuracy": ("Residues right", 0.9582),
    "mass_error": ("Mass error (Da)", 4.551),
    "hydrophobicity_difference": ("Hydrophobicity", 0.0703),
    "charge_difference": ("Charge", 0.0597),
    "composition_similarity": ("Composition", 0.9677),
    "blosum62": ("BLOSUM62", None),
    "blosum62_normalised": ("BLOSUM62, normalised", 0.9165),
}
CAH2_FILLS = ("GPEH", "SVSYDQA", "AVLKGGP", "KYGDFGKAVQQP", "TTPPLLE", "LKFR", "KASFK")
SIMULATED_GAPS = 1000
ALL_24 = TrainingSettings(tuple(Learner), tuple(WindowEncoding))
LINEAR = (Learner.LOGISTIC, Learner.SVC)
TREES = (Learner.TREE, Learner.FOREST, Learner.EXTRA_TREES)


def show(title, headings, rows):
    def text(cell):
        return "" if cell is None else f"{cell:.4f}" if isinstance(cell, float) else str(cell)

    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(text, row))} |", flush=True)


def scores_of(*models):
    return {each.name: each.scores for model in models for each in model.standings if each.scores}


def show_residue_tables(first, balanced, mixed):
    def accuracy(scores, name):
        return scores[name].confusion.accuracy if name in scores else None

    columns = scores_of(first), scores_of(*balanced), scores_of(mixed)
    show(
        "Table 7",
        ("Features", "Model", "Paper", "First windows", "Classes balanced", "Three files"),
        [
            (*map(TITLES.get, name), paper, *(accuracy(scores, name) for scores in columns))
            for name, paper in zip(ALL_24.models, TABLE_7, strict=True)
        ],
    )
    rows = [
        (title, paper, *(measure(scores_of(model)[None]) for model in (first, mixed)))
        for title, (paper, measure) in TABLE_9.items()
    ]
    members = (", ".join(str(each.name) for each in m.ensemble.members) for m in (first, mixed))
    show(
        "Tables 8 and 9",
        ("Ensemble", "Paper", "First windows", "Three files"),
        [*rows, ("Members", "Random forest, gradient boosting, extra trees (raw)", *members)],
    )


def show_plain_checks(model):
    """The rows of Table 7 that merged windows or Table 6's settings do not give."""
    windows, labels = masked_windows(model.homologs, model.settings.windows, first=True)
    training, validation = stratified_split(labels, 0.2, 42)
    x = windows.astype(float)
    average = x.mean(axis=1, keepdims=True)
    reduced = TruncatedSVD(5, random_state=42).fit(x[training]).transform(x)
    tree = partial(DecisionTreeClassifier, random_state=42)
    checks = {
        "Row average, nearest neighbours": (average, KNeighborsClassifier(5)),
        "Row average, linear SVC with balanced classes": (
            average,
            make_pipeline(StandardScaler(), LinearSVC(class_weight="balanced")),
        ),
        "SVD, decision tree of Table 6": (reduced, tree(max_depth=20, min_samples_split=5)),
        "SVD, decision tree of any depth, balanced": (reduced, tree(class_weight="balanced")),
    }
    rows = [
        (title, plain.fit(x[training], labels[training]).score(x[validation], labels[validation]))
        for title, (x, plain) in checks.items()
    ]
    show("Plain scikit-learn", ("Model", "Accuracy"), rows)


def simulate(model, homologs, lengths):
    filler = EnsembleFiller(model.ensemble, model.homologs, Chemistry())
    rng = np.random.default_rng(42)
    whole = [Scaffold(homolog.name, homolog.residues) for homolog in homologs]
    trials = [
        trial
        for scaffold, spans in choose_stretches(whole, SIMULATED_GAPS, lengths, rng)
        for trial in try_filler(
            "", filler, GapKind.LENGTH, hide(scaffold, spans, GapKind.LENGTH, rng)
        )
    ]
    means = FillMeasures(*mean_measures([trial.measures for trial in trials]))
    return [getattr(means, name) for name in TABLE_11]


def show_simulated_gaps(first, mixed):
    windows = np.cumsum([len(h.residues) - WIDTH + 1 for h in first.homologs]) * len(
        MASKED_POSITIONS
    )
    learnt = first.homologs[: windows.searchsorted(first.settings.windows)]
    titles, paper = zip(*TABLE_11.values(), strict=True)
    rows = [
        (
            model_name,
            f"{len(homologs):,} {source}",
            "{}-{}".format(*lengths),
            *simulate(model, homologs, lengths),
        )
        for model_name, model, source, homologs, lengths in (
            ("First windows", first, "that it learnt", learnt, (3, 5)),
            ("First windows", first, "that it learnt", learnt, (3, 12)),
            ("First windows", first, "of the three files", mixed.homologs, (3, 5)),
            ("Three files", mixed, "of the three files", mixed.homologs, (3, 5)),
            ("Three files", mixed, "of the three files", mixed.homologs, (3, 12)),
        )
    ]
    headings = ("Model", "Homologs cut", "Lengths", *titles)
    show("Table 11", headings, [("Paper", None, None, *paper), *rows])


def show_known_masses(scaffold, first, mixed, cah2, progress):
    fillers = [
        EnsembleFiller(first.ensemble, cah2, Chemistry()),
        EnsembleFiller(mixed.ensemble, cah2, Chemistry()),
        ensemble_filler(cah2, Chemistry(), progress=progress),
        EnsembleFiller(mixed.ensemble, mixed.homologs, Chemistry()),
    ]
    results = [filler.fill(scaffold).gaps for filler in fillers]
    rows = []
    for index, (gap, truth) in enumerate(zip(scaffold.gaps, CAH2_FILLS, strict=True)):
        rankings = [
            fillers[0].retrieved(scaffold, index),
            *([fill.sequence for fill in gaps[index].candidates] for gaps in results),
        ]
        ranks = (fills.index(truth) + 1 if truth in fills else None for fills in rankings)
        rows.append((round(gap.mass.value), truth, *ranks))
    headings = (
        "Mass",
        "True fill",
        "Equation 4 alone",
        "First windows",
        "Three files",
        "CAH2 homologs",
        "Three files, retrieving from all",
    )
    show("Table 13: the rank of the true fill", headings, rows)


def main():
    folder, progress = data_folder() / "gaps" / "published", stderr_progress()
    mabcampath, p5a, cah2 = (
        read_records(folder / f"{name}_homologs.txt").items
        for name in ("mabcampath", "p5a", "cah2")
    )
    # The paper has 992 of these: those with no non-standard letter.
    mabcampath = [homolog for homolog in mabcampath if set(homolog.residues) <= set(ALPHABET)]
    as_paper = replace(ALL_24, first_windows=True)
    first = train_ensemble(mabcampath, as_paper, progress)
    balanced = [
        train_ensemble(mabcampath, replace(as_paper, balance_classes=True, **some), progress)
        for some in (
            {"classifiers": LINEAR},
            {"classifiers": TREES, "features": (WindowEncoding.AVERAGE,)},
        )
    ]
    mixed = train_ensemble([*mabcampath, *p5a, *cah2], ALL_24, progress)
    show_residue_tables(first, balanced, mixed)
    show_plain_checks(first)
    show_simulated_gaps(first, mixed)
    scaffold = read_scaffolds(folder / "cah2_seven_masses.fasta").items[0]
    show_known_masses(scaffold, first, mixed, cah2, progress)


if __name__ == "__main__":
    main()
