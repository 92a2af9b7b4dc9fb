"""Refit the published k-mer method's shipped models.

python -m gapfill_gui.training.kmers $GAPFILL_DATA/cath
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from gapfill_gui.cath.kmers.classifier import KIND
from gapfill_gui.cath.kmers.data import Labelled
from gapfill_gui.cath.kmers.settings import MAIN_ARCHITECTURES, Algorithm, DomainFilter
from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.kmers.training import train_model
from gapfill_gui.common.model_files import save_model
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.jobs.train.kmer_data import load_training_data


def refit(domains: Sequence[Labelled], folder: Path, workers: int = 0) -> None:
    full = {model.features: model.name for model in SHIPPED if not model.main_only}
    for model in SHIPPED:
        path = folder / model.path.name
        if model.main_only:
            details = {"restricts": full[model.features], "offered": MAIN_ARCHITECTURES}
            save_model(path, KIND, {}, details)
        else:
            fitted = train_model(
                domains, model.features, Algorithm.SVM, DomainFilter(), workers=workers
            )
            save_model(path, KIND, fitted.arrays, fitted.details)
            print(fitted.details)
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of labelled domains with backbones")
    parser.add_argument("--output", type=Path, default=RESOURCES / "models", help="a folder")
    parser.add_argument("--jobs", type=int, default=0, help="processes to use")
    arguments = parser.parse_args()
    refit(load_training_data([arguments.data]).domains, arguments.output, arguments.jobs)


if __name__ == "__main__":
    main()
