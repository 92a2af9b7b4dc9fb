"""What can be chosen about the published method. The defaults are the paper's."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.knobs import check_ranges, knob


class Classifier(StrEnum):
    KNN = "knn"
    TREE = "tree"
    FOREST = "forest"
    EXTRA_TREES = "extra-trees"
    BOOSTING = "boosting"
    LOGISTIC = "logistic"
    SVC = "svc"
    MLP = "mlp"


class Features(StrEnum):
    RAW = "raw"
    AVERAGE = "average"
    SVD = "svd"


class Split(StrEnum):
    """The protocol: how samples are kept back for validation."""

    RANDOM = "random"
    UNSEEN = "unseen"


TITLES: dict[StrEnum, str] = {
    Classifier.KNN: "Nearest neighbours",
    Classifier.TREE: "Decision tree",
    Classifier.FOREST: "Random forest",
    Classifier.EXTRA_TREES: "Extra trees",
    Classifier.BOOSTING: "Gradient boosting",
    Classifier.LOGISTIC: "Logistic regression",
    Classifier.SVC: "Linear SVC",
    Classifier.MLP: "Neural network",
    Features.RAW: "Raw",
    Features.AVERAGE: "Row average",
    Features.SVD: "SVD",
    Split.RANDOM: "Random windows",
    Split.UNSEEN: "Unseen proteins",
}

EXPLANATIONS: dict[StrEnum, str] = {
    Features.RAW: "The eleven residue codes of a window",
    Features.AVERAGE: "The mean of those codes",
    Features.SVD: "The leading components of those codes",
    Split.RANDOM: "The paper's protocol. Copies of a window fall on both sides of the split, "
    "so it measures recall of the homologs.",
    Split.UNSEEN: "Whole clusters of similar homologs are held out, "
    "so it measures what to expect on a new protein.",
}

WINNERS = (Classifier.FOREST, Classifier.EXTRA_TREES, Classifier.BOOSTING)


class ModelName(NamedTuple):
    features: Features
    classifier: Classifier

    def __str__(self) -> str:
        return f"{TITLES[self.classifier]} ({TITLES[self.features]})"


@dataclass(frozen=True)
class TrainingSettings:
    """By default only the paper's three winners are fitted, under its own protocol."""

    classifiers: tuple[Classifier, ...] = WINNERS
    features: tuple[Features, ...] = (Features.RAW,)
    splits: tuple[Split, ...] = (Split.RANDOM,)
    windows: int = knob(150_000, "Masked windows", 100, 300_000)
    first_windows: bool = knob(False, "Take the first windows, not a random sample")
    validation_share: float = knob(0.2, "Share kept for validation", 0.05, 0.5)
    cluster_identity: float = knob(0.95, "Identity that joins a cluster", 0.6, 1)
    seed: int = knob(42, "Random seed", 0, 2**31 - 1)
    balance_classes: bool = knob(False, "Weigh rare residues up (trees and linear models)")
    neighbours: int = knob(5, "Neighbours", 1, 50)
    tree_depth: int = knob(20, "Depth of the decision tree", 1, 100)
    tree_split: int = knob(5, "Fewest samples that it splits", 2, 1000)
    trees: int = knob(100, "Trees in each forest", 1, 200)
    boosting_rounds: int = knob(200, "Boosting rounds", 1, 1000)
    learning_rate: float = knob(0.05, "Boosting learning rate", 0.001, 1)
    logistic_steps: int = knob(1000, "Logistic regression steps", 1, 10_000)
    first_layer: int = knob(150, "Neurons in the first layer", 1, 1000)
    second_layer: int = knob(75, "Neurons in the second layer", 1, 1000)
    epochs: int = knob(150, "Neural network epochs", 1, 1000)
    components: int = knob(5, "SVD components", 1, 10)

    def __post_init__(self) -> None:
        if not (self.classifiers and self.features and self.splits):
            raise InputError("Choose at least one model, one kind of features and one protocol.")
        check_ranges(self)

    @property
    def models(self) -> list[ModelName]:
        """In the order of the paper's Table 7."""
        return [
            ModelName(features, classifier)
            for features in Features
            for classifier in Classifier
            if features in self.features and classifier in self.classifiers
        ]


@dataclass(frozen=True)
class SearchSettings:
    """How a trained ensemble looks for fills. The paper gives only the beam width."""

    beam_width: int = knob(5, "Beam width", 1, 100)
    top_residues: int = knob(5, "Residues tried at each step", 1, 20)
    right_context: int = knob(10, "Residues in the right-context support", 1, 10)
    flank: int = knob(3, "Flanking residues in the context count", 1, 10)
    shortlist: int = knob(50, "Retrieved fills that are reranked", 1, 1000)

    def __post_init__(self) -> None:
        check_ranges(self)
