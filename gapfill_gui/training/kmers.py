"""Refit the published k-mer method's shipped models.

python -m gapfill_gui.training.kmers DATA/cath
"""

import argparse
from pathlib import Path

from gapfill_gui.cath.kmers.classifier import KIND
from gapfill_gui.cath.kmers.settings import MAIN_ARCHITECTURES, Algorithm, DomainFilter
from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.kmers.training import train_model
from gapfill_gui.common.model_files import save_model
from gapfill_gui.jobs.train.kmer_data import load_training_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs", type=int, default=0)
    arguments = parser.parse_args()
    domains = load_training_data([arguments.folder]).domains
    full = {model.features: model.name for model in SHIPPED if not model.main_only}
    for model in SHIPPED:
        if model.main_only:
            details = {"restricts": full[model.features], "offered": MAIN_ARCHITECTURES}
            save_model(model.path, KIND, {}, details)
        else:
            fitted = train_model(
                domains, model.features, Algorithm.SVM, DomainFilter(), workers=arguments.jobs
            )
            save_model(model.path, KIND, fitted.arrays, fitted.details)
            print(fitted.details)
        print(f"{model.path}: {model.path.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
