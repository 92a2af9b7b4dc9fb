"""What the scoring tools leave out: cutting by sequence, shuffled sequences, help for structures.

Give --model and --structure-model fits on `train` alone: the shipped ones have seen every split.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.names import level
from gapfill_gui.cath.relatives import ShapeAndSequence
from gapfill_gui.cath.sequence.domains import choose_classifier, classify_chains
from gapfill_gui.formats.cath_folder import parse_domains, read_chains, read_rows
from gapfill_gui.structures.types import Chain
from gapfill_gui.training.data import data_folder


def overlap(true, found):
    """Intersection over union of domains paired one to one, best first, weighted by true size."""
    sizes = np.array([len(domain) for domain in true])
    ratios = np.zeros((len(true), len(found) + 1))
    for (i, one), (j, other) in product(enumerate(true), enumerate(found)):
        shared = np.isin(one.positions, other.positions).sum()
        ratios[i, j] = shared / (len(one) + len(other) - shared)
    total = 0
    while ratios.any():
        i, j = np.unravel_index(ratios.argmax(), ratios.shape)
        total += ratios[i, j] * sizes[i]
        ratios[i] = ratios[:, j] = 0
    return total / sizes.sum()


def cutting(rows, classifier):
    chains = [Chain(row["id"], row["sequence"]) for row in rows]
    scores, uncut, several, labelled = [], [], [], []
    for row, chain, found in zip(
        rows, chains, classify_chains(chains, classifier, False), strict=True
    ):
        true = parse_domains(row["domains"])
        scores.append(overlap(true, [domain for domain, _ in found]))
        uncut.append(overlap(true, [chain.whole]))
        several.append(len(true) > 1)
        for domain, prediction in found:
            most = np.argmax([np.isin(each.positions, domain.positions).sum() for each in true])
            code, stated = prediction.architectures[0]
            labelled.append((stated, code == level(row["cath"].split(";")[most], 2)))
    stated, right = np.transpose(labelled)
    print(
        f"{len(rows)} chains: IoU {np.mean(scores):.3f} (uncut {np.mean(uncut):.3f}), "
        f"{np.mean(scores, where=several):.3f} with several domains; {len(right)} domains, "
        f"{right.mean():.3f} right, and {right[stated >= 0.9].mean():.3f} of those stated at 0.9"
    )


def shuffled(rows, classifier):
    random = np.random.default_rng(0)
    chains = [Chain("", "".join(random.permutation(list(row["sequence"])))) for row in rows]
    sure = sum(answer.architectures[0][1] >= 0.9 for answer in classifier.predict(chains))
    print(f"Shuffled: {sure} of {len(chains)} stated at 0.9 or more")


def with_structures(folder, classifier):
    everything = read_chains(folder, "structures")
    for split in ("close", "remote", "novel"):
        rows, chains = zip(*(pair for pair in everything if pair[0]["split"] == split), strict=True)
        codes, stated = zip(*(p.architectures[0] for p in classifier.predict(chains)), strict=True)
        right = np.array(codes) == [level(row["cath"], 2) for row in rows]
        sure = right[np.array(stated) >= 0.9]
        print(
            f"Structures, {split}: {right.mean():.3f} right; {len(sure)} sure, {sure.sum()} right"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--structure-model", type=Path)
    parser.add_argument("--language-model", action="store_true")
    arguments, folder = parser.parse_args(), data_folder() / "cath"
    own = load_classifier(arguments.model) if arguments.model else None
    classifier = choose_classifier(own, arguments.language_model)
    remote = [row for row in read_rows(folder, "structures") if row["split"] == "remote"]
    shuffled(remote[::4] if arguments.language_model else remote, classifier)
    # The language model has no part in cutting.
    chains = [row for row in read_rows(folder, "chains") if row["split"] == "test"]
    cutting(chains, choose_classifier(own, False))
    if own and arguments.structure_model:
        with_structures(folder, ShapeAndSequence(load_classifier(arguments.structure_model), own))


if __name__ == "__main__":
    main()
