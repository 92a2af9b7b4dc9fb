"""Fitting the published method's three winners, beside plain scikit-learn, and filling with them.

By default only our fit of the paper's windows is timed; `--full` adds a diverse family, whose
windows seldom repeat, and the baselines, which take minutes and up to 6 GB.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from gapfill_gui.filling.ensemble.samples import split_samples
from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.filling.ensemble.storage import save_ensemble
from gapfill_gui.filling.ensemble.training import train
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import GAPFILL, measure_command, report

FAMILIES = {
    "MabCampath": "published/mabcampath_homologs.txt",
    "flavodoxins": "families/flavodoxin.fasta.gz",
}


def fit_plainly(homologs, settings):
    from sklearn import ensemble

    (x, labels), (held_x, held_labels) = (
        [each.repeat(side.repeats, axis=0) for each in (side.windows, side.labels)]
        for side in split_samples(homologs, ValidationSplit.RANDOM, settings)
    )
    models = [
        ensemble.RandomForestClassifier(settings.trees, n_jobs=-1),
        ensemble.ExtraTreesClassifier(settings.trees, n_jobs=-1),
        ensemble.HistGradientBoostingClassifier(
            max_iter=settings.boosting_rounds, learning_rate=settings.learning_rate
        ),
    ]
    each = [m.set_params(random_state=42).fit(x, labels).predict_proba(held_x) for m in models]
    weights = [np.mean(given.argmax(axis=1) == held_labels) for given in each]
    return np.mean(np.tensordot(weights, each, axes=1).argmax(axis=1) == held_labels)


def fit(family, model_path):
    """Runs in a process of its own, so that its peak memory is its own."""
    homologs = read_records(data_folder() / "gaps" / FAMILIES[family]).items[:1000]
    settings = TrainingSettings(first_windows=family == "MabCampath")
    if model_path:
        model = train(homologs, settings, detailed=False)
        save_ensemble(model, model_path, compress=False)
        accuracy = model.results[-1].scores.confusion.accuracy
    else:
        accuracy = fit_plainly(homologs, settings)
    print(f"  validation accuracy of the next line: {accuracy:.4f}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--fit", choices=FAMILIES, help=argparse.SUPPRESS)
    parser.add_argument("--save", type=Path, help=argparse.SUPPRESS)
    arguments, gaps = parser.parse_args(), data_folder() / "gaps"
    if arguments.fit:
        return fit(arguments.fit, arguments.save)
    with tempfile.TemporaryDirectory() as folder:
        for family in FAMILIES if arguments.full else ["MabCampath"]:
            command = [sys.executable, "-m", __spec__.name, "--fit", family]
            baseline = measure_command(command) if arguments.full else None
            if baseline:
                report(f"{family}: plain scikit-learn", baseline)
            ours = measure_command([*command, "--save", Path(folder, family)])
            report(f"{family}: the three winners", ours, baseline)
        for label, scaffolds in {
            "one scaffold": gaps / "published/mabcampath_scaffold.txt",
            "199 gaps of known length": gaps / "cases/kappa_light_mab/length.fasta",
            "199 gaps of known mass": gaps / "cases/kappa_light_mab/mass.fasta",
        }.items():
            command = [*GAPFILL, "fill", scaffolds, "--model", Path(folder, "MabCampath")]
            cost = measure_command(command, stderr=subprocess.DEVNULL)
            report(f"A saved model fills {label}", cost)


if __name__ == "__main__":
    main()
