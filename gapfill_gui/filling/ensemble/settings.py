"""What can be chosen about the published method.

Defaults are those of the paper's Table 6, and set by hand where it gives none. Field names and enum
values are part of the model files.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.knobs import check_ranges, knob


class Learner(StrEnum):
    """A kind of classifier."""

    KNN = "knn"
    TREE = "tree"
    FOREST = "forest"
    EXTRA_TREES = "extra-trees"
    BOOSTING = "boosting"
    LOGISTIC = "logistic"
    SVC = "svc"
    MLP = "mlp"


class WindowEncoding(StrEnum):
    """The features that a classifier is given of a window."""

    RAW = "raw"
    AVERAGE = "average"
    SVD = "svd"


class ValidationSplit(StrEnum):
    """The protocol: how samples are kept back for validation."""

    RANDOM = "random"
    UNSEEN = "unseen"


TITLES: dict[StrEnum, str] = {
    Learner.KNN: "Nearest neighbours",
    Learner.TREE: "Decision tree",
    Learner.FOREST: "Random forest",
    Learner.EXTRA_TREES: "Extra trees",
    Learner.BOOSTING: "Gradient boosting",
    Learner.LOGISTIC: "Logistic regression",
    Learner.SVC: "Linear SVC",
    Learner.MLP: "Neural network",
    WindowEncoding.RAW: "Raw",
    WindowEncoding.AVERAGE: "Row average",
    WindowEncoding.SVD: "SVD",
    ValidationSplit.RANDOM: "Random windows",
    ValidationSplit.UNSEEN: "Unseen proteins",
}

EXPLANATIONS: dict[StrEnum, str] = {
    WindowEncoding.RAW: "The eleven residue codes of a window",
    WindowEncoding.AVERAGE: "The mean of those codes",
    WindowEncoding.SVD: "The leading components of those codes",
    ValidationSplit.RANDOM: "The paper's protocol. Copies of a window fall "
    "on both sides of the split, "
    "so it measures recall of the homologs.",
    ValidationSplit.UNSEEN: "Whole clusters of similar homologs are held out, "
    "so it measures what to expect on a new protein.",
}

# The three that make the paper's own ensemble, on raw codes.
WINNERS = (Learner.FOREST, Learner.EXTRA_TREES, Learner.BOOSTING)


class ModelName(NamedTuple):
    """One of the paper's 24 models."""

    features: WindowEncoding
    classifier: Learner

    def __str__(self) -> str:
        return f"{TITLES[self.classifier]} ({TITLES[self.features]})"


@dataclass(frozen=True)
class TrainingSettings:
    """Which models are fitted, and how. By default, the paper's best three under its protocol."""

    classifiers: tuple[Learner, ...] = WINNERS
    features: tuple[WindowEncoding, ...] = (WindowEncoding.RAW,)
    splits: tuple[ValidationSplit, ...] = (ValidationSplit.RANDOM,)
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
        """The chosen models, in the order of the paper's Table 7."""
        return [
            ModelName(features, classifier)
            for features in WindowEncoding
            for classifier in Learner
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
