"""Refit the profiles of superfamilies. Needs torch.

    python -m gapfill_gui.training.families.fit DATA/cath WORK

The encoder is fitted once, on most of `train`, and the odds of a match on the rest of it. Profiles
are then made of all of `train`, as WORK/families_train_only.npz, for the manual's figures; and of
every split, to ship. WORK may be that of `training.structure.fit`: its features are then reused,
and its train_only.npz goes into families_train_only.npz. A finished encoder is not fitted again.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from gapfill_gui.cath.families import classifier
from gapfill_gui.cath.families.encoder import summary
from gapfill_gui.cath.families.profiles import Profiles
from gapfill_gui.cath.structure import classifier as by_shape
from gapfill_gui.common.model_files import StoredModel, load_model, save_model
from gapfill_gui.training.families.calibration import Search, fit_odds, report, searches
from gapfill_gui.training.families.encoder import all_vectors, cached_environments, fit_encoder
from gapfill_gui.training.families.profiles import fit_profiles
from gapfill_gui.training.structure.fit import kept
from gapfill_gui.training.structure.learning import TorchLayers, prefixed
from gapfill_gui.training.structure.members import Corpus
from gapfill_gui.training.structure.samples import held_out

# Set by hand: the encoder's steps, and how many residues' vectors are drawn to serve as motifs.
STEPS = 3200
MOTIFS = 1024


class EncodedCorpus:
    """Every row of the structures table as its vectors and summary, by an encoder fitted here."""

    def __init__(self, corpus: Corpus, work: Path) -> None:
        self.sets = kept(work, "held_out", partial(held_out, corpus.folder, corpus.rows))
        self.codes = np.array([row["cath"] for row in corpus.rows])
        domains, fitted = cached_environments(corpus, work), self.sets["fit"]
        encoder = kept(work, "encoder", partial(fit_encoder, corpus, domains, fitted, STEPS))
        self.vectors = all_vectors(TorchLayers(encoder), domains)
        rng = np.random.default_rng(0)
        motifs = np.array([rng.choice(self.vectors[row]) for row in rng.choice(fitted, MOTIFS)])
        self.encoder = encoder | {"motifs": motifs}
        histograms = corpus.samples.histograms
        self.summaries = np.array(
            [summary(vectors, motifs, histograms[row]) for row, vectors in enumerate(self.vectors)]
        )

    def profiles(self, rows: NDArray[np.intp]) -> tuple[dict[str, NDArray], list[str]]:
        vectors = [self.vectors[row] for row in rows]
        return fit_profiles(vectors, self.summaries[rows], self.codes[rows].tolist())

    def held_out_searches(self) -> list[Search]:
        profiles, found = Profiles(*self.profiles(self.sets["fit"])), []
        for kind in ("close", "remote", "novel"):
            for row in self.sets[kind]:
                domain = self.vectors[row], self.summaries[row]
                found += searches(profiles, kind, self.codes[row], *domain)
        return found

    def write(
        self,
        path: Path,
        rows: NDArray[np.intp],
        odds: dict[str, NDArray],
        shape: StoredModel | None = None,
    ) -> None:
        profiles, superfamilies = self.profiles(rows)
        arrays = prefixed("encoder", self.encoder) | prefixed("odds", odds)
        arrays |= prefixed("profiles", profiles)
        details: dict[str, Any] = {"superfamilies": superfamilies}
        if shape:
            arrays |= prefixed("shape", shape.arrays)
            details["shape"] = shape.details
        # Packed profiles hardly compress, and each worker would pay to unpack them.
        features = classifier.FEATURE_NAMES
        save_model(path, classifier.KIND, arrays, details, compress=False, features=features)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    corpus = Corpus(arguments.folder, work)
    encoded = EncodedCorpus(corpus, work)
    found = encoded.held_out_searches()
    odds = fit_odds(found)
    report(odds, found)
    shape_file = work / "train_only.npz"
    shape = load_model(shape_file, by_shape.KIND) if shape_file.exists() else None
    if not shape:
        print(f"Without {shape_file}, architectures come from networks fitted on every split.")
    encoded.write(work / "families_train_only.npz", corpus.train, odds, shape)
    encoded.write(classifier.MODEL_FILE, np.arange(len(corpus.rows)), odds)


if __name__ == "__main__":
    main()
