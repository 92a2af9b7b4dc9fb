"""Refit the structure classifier, and rewrite CATH's names. Needs torch.

    python -m gapfill_gui.training.structure.fit DATA/cath WORK [names] [classifier]

The classifier is fitted three times, each starting from the last: on most of `train`, to calibrate
it on the rest; on all of `train`, as WORK_FOLDER/train_only.npz, for the manual's figures; and on
every split, to ship. Finished steps are kept in WORK_FOLDER (2 GB) and are not repeated.
"""

import argparse
import csv
import gzip
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch

from gapfill_gui.cath.names import NAMES_FILE, Depth, level
from gapfill_gui.cath.structure import classifier
from gapfill_gui.common.model_files import save_model
from gapfill_gui.training.structure.calibration import calibrate
from gapfill_gui.training.structure.learning import TorchLayers, prefixed
from gapfill_gui.training.structure.members import Corpus
from gapfill_gui.training.structure.samples import held_out

Arrays = dict[str, np.ndarray]

# Steps and learning rate of each network in the three fits.
SCHEDULES = {
    "graph": ((4000, 5e-3), (900, 2.5e-3), (600, 2e-3)),
    "histogram": ((2500, 3e-3), (900, 2e-3), (600, 2e-3)),
    "histogram-long": ((4000, 3e-3), (900, 2e-3), (600, 2e-3)),
}


def kept(work: Path, name: str, compute: Callable[[], Arrays]) -> Arrays:
    path = work / f"{name}.npz"
    if not path.exists():
        print(name, flush=True)
        np.savez(path, allow_pickle=False, **compute())
    return dict(np.load(path))


def halved(arrays: Arrays) -> Arrays:
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def write_names(folder: Path) -> None:
    with (folder / "names.tsv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    superfamilies = [row for row in rows if level(row["code"], Depth.TOPOLOGY) != row["code"]]
    tables = {
        "names": {row["code"]: row["name"].strip() for row in rows if row["name"].strip()},
        "examples": {row["code"]: row["example_domain"] for row in superfamilies},
    }
    NAMES_FILE.write_bytes(gzip.compress(json.dumps(tables).encode(), mtime=0))


def write_classifier(corpus: Corpus, work: Path) -> None:
    sets = kept(work, "held_out", partial(held_out, corpus.folder, corpus.rows))
    members = {name: TorchLayers() for name in SCHEDULES}

    def advance(stage: int, rows: np.ndarray) -> Arrays:
        def fitted(name: str) -> Arrays:
            corpus.fit(name, members[name], rows, corpus.weights(rows), *SCHEDULES[name][stage])
            return members[name].arrays()

        arrays = {"centre": corpus.centre, "scale": corpus.scale}
        for name in SCHEDULES:
            members[name] = TorchLayers(kept(work, f"{name}_{stage}", partial(fitted, name)))
            arrays |= halved(prefixed(name, members[name].arrays()))
        return arrays

    advance(0, sets["fit"])
    calibration = calibrate(corpus, members, sets)
    details = {"codes": corpus.codes, "members": list(SCHEDULES)}
    for stage, rows, path in (
        (1, corpus.train, work / "train_only.npz"),
        (2, np.arange(len(corpus.rows)), classifier.MODEL_FILE),
    ):
        save_model(path, classifier.KIND, advance(stage, rows) | calibration, details)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=["names", "classifier"])
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    if "names" in arguments.parts:
        write_names(arguments.folder)
    corpus = Corpus(arguments.folder, arguments.work)
    if "classifier" in arguments.parts:
        write_classifier(corpus, arguments.work)


if __name__ == "__main__":
    main()
