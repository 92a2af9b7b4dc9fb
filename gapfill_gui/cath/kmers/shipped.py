"""The published method's fitted models, as named choices."""

from pathlib import Path
from typing import NamedTuple

from gapfill_gui.cath.kmers.settings import KmerSizes
from gapfill_gui.common.model_files import shipped_path


class Shipped(NamedTuple):
    """A model that comes with GapFill. Its `name` works in place of a file with `--model`."""

    name: str
    features: KmerSizes
    main_only: bool

    @property
    def path(self) -> Path:
        return shipped_path(self.name)

    @property
    def title(self) -> str:
        counted = "5-mers and blocks" if self.features.block_k else "5-mers"
        return f"Published SVM: {counted}, {12 if self.main_only else 40} architectures"


SHIPPED = (
    Shipped("kmers", KmerSizes(5), False),
    Shipped("kmers-12", KmerSizes(5), True),
    Shipped("kmers-blocks", KmerSizes(5, 13), False),
    Shipped("kmers-blocks-12", KmerSizes(5, 13), True),
)
CHOICES = {model.title: model.path for model in SHIPPED}


def model_path(text: str) -> Path:
    """The file that `--model` means: a file of that name if there is one, else a shipped model."""
    named = {model.name: model.path for model in SHIPPED}
    return Path(text) if Path(text).is_file() else named.get(text, Path(text))
