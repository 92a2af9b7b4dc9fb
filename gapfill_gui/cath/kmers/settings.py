"""What a user chooses in the k-mer method. Light to import."""

from dataclasses import dataclass
from enum import StrEnum

from gapfill_gui.common.errors import InputError

# The paper's ranges of k, and its twelve largest architectures.
RESIDUE_KS = range(2, 17)
BLOCK_KS = range(2, 33)
MAIN_ARCHITECTURES = (
    "1.10", "1.20", "1.25", "2.30", "2.40", "2.60", "3.10", "3.20", "3.30", "3.40", "3.50", "3.90",
)  # fmt: skip
# CATH's other three architectures, which the published method leaves out as too small.
RARE_ARCHITECTURES = ("1.40", "2.105", "2.180")


class Algorithm(StrEnum):
    """A kind of classifier. The values are part of the model files."""

    SVM = "svm"
    LOGISTIC = "logistic"
    FOREST = "forest"

    @property
    def label(self) -> str:
        names = {"svm": "Linear SVM", "logistic": "Logistic regression", "forest": "Random forest"}
        return names[self]


class KmerProtocol(StrEnum):
    """How domains are held out for scoring: at random, as in the paper, or by superfamily."""

    RANDOM = "random"
    SUPERFAMILIES = "superfamilies"

    @property
    def label(self) -> str:
        if self is KmerProtocol.RANDOM:
            return "Recognition (random split)"
        return "Prediction (superfamilies held out)"


@dataclass(frozen=True)
class KmerSizes:
    """The k of residue k-mers and of Protein Block k-mers; 0 leaves that kind out."""

    residue_k: int = 5
    block_k: int = 0

    def __post_init__(self) -> None:
        if not (self.residue_k or self.block_k):
            raise InputError("Choose residue k-mers, Protein Block k-mers or both.")
        for k, allowed, kind in (
            (self.residue_k, RESIDUE_KS, "residues"),
            (self.block_k, BLOCK_KS, "Protein Blocks"),
        ):
            if k and k not in allowed:
                raise InputError(f"k for {kind} runs from {allowed[0]} to {allowed[-1]}, not {k}.")

    @property
    def label(self) -> str:
        kinds = (("residue", self.residue_k), ("block", self.block_k))
        return " and ".join(f"{kind} {k}-mers" for kind, k in kinds if k)


@dataclass(frozen=True)
class DomainFilter:
    """Which domains take part: those of the 12 main architectures only; gapless ones only."""

    main_only: bool = False
    gapless: bool = False


@dataclass(frozen=True)
class Study:
    """What to measure: each of `points`, the sizes of a sweep over k, under each protocol."""

    points: tuple[KmerSizes, ...] = (KmerSizes(),)
    algorithm: Algorithm = Algorithm.SVM
    selection: DomainFilter = DomainFilter()
    protocols: tuple[KmerProtocol, ...] = tuple(KmerProtocol)
    cross_validate: bool = True

    @property
    def reads_blocks(self) -> bool:
        return any(point.block_k for point in self.points)
