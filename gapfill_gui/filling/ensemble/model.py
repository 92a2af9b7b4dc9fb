"""Features, and the weighted ensemble of equations 1 and 2."""

from dataclasses import dataclass

import numpy as np

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.ensemble.predictors import Floats, Predictor
from gapfill_gui.filling.ensemble.samples import CLASSES, WIDTH, MaskedWindows, Windows, window_keys
from gapfill_gui.filling.ensemble.settings import ModelName, WindowEncoding

# The paper's Table 6.
MEMBERS = 3
# Windows predicted between two looks for a cancel. Set by hand.
_BATCH = 1024


def projection_for(features: WindowEncoding, training: MaskedWindows, components: int) -> Floats:
    """The matrix that turns a window's codes into features: all three kinds are linear in them."""
    if features == WindowEncoding.RAW:
        return np.eye(WIDTH)
    if features == WindowEncoding.AVERAGE:
        return np.full((WIDTH, 1), 1 / WIDTH)
    # Truncated SVD does not centre, and repeating a row is scaling it by the root of the count.
    weighted = training.windows * np.sqrt(training.repeats)[:, None]
    return np.linalg.svd(weighted, full_matrices=False).Vh[:components].T


def project(windows: Windows, projection: Floats) -> Floats:
    return (windows @ projection).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Member:
    """One fitted model: the `projection` that makes its features, and its classifier."""

    name: ModelName
    projection: Floats
    predictor: Predictor

    def predict(self, windows: Windows, progress: Progress = UNWATCHED) -> Floats:
        """The 20 residues' probabilities at each window's mask."""
        probabilities = np.empty((len(windows), CLASSES), np.float32)
        for start in range(0, len(windows), _BATCH):
            progress.check()
            batch = slice(start, start + _BATCH)
            probabilities[batch] = self.predictor.predict(project(windows[batch], self.projection))
        return probabilities


def ensemble_weights(accuracies: list[float]) -> tuple[float, ...]:
    """Weights in proportion to accuracy (equation 2); equal ones if no model was ever right.

    >>> ensemble_weights([0.75, 0.25]), ensemble_weights([0.0, 0.0])
    ((0.75, 0.25), (0.5, 0.5))
    """
    total = sum(accuracies)
    return tuple(accuracy / total if total else 1 / len(accuracies) for accuracy in accuracies)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The best models, each with its weight."""

    members: tuple[Member, ...]
    weights: tuple[float, ...]

    def predict(self, windows: Windows, progress: Progress = UNWATCHED) -> Floats:
        """The weighted mean of the members' probabilities (equation 1), [window, residue]."""
        # Beams and candidates share many windows; each is predicted once.
        _, first, which = np.unique(window_keys(windows), return_index=True, return_inverse=True)
        each = [member.predict(windows[first], progress) for member in self.members]
        return np.tensordot(self.weights, each, axes=1)[which]
