"""The settings of a classification, and which classifier they choose for each kind of input."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from gapfill_gui.cath.loading import parse_classifier
from gapfill_gui.cath.relatives import default_for_structures
from gapfill_gui.cath.types import Classifier, InputKind
from gapfill_gui.common.files import check_unchanged, file_signature, read_bytes
from gapfill_gui.common.progress import Progress
from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.common.tables import Cell


@dataclass(frozen=True)
class ClassifySettings:
    """`model` replaces the default for the kind of input that it reads, and for that kind only.

    With a `model_signature`, no other content at that path will do.
    """

    whole: bool = False
    language_model: bool = False
    model: Path | None = None
    model_signature: str = ""

    @property
    def own_model(self) -> Path | None:
        """The model, unless it comes with GapFill."""
        return self.model if self.model and not self.model.is_relative_to(RESOURCES) else None

    def flags(self) -> list[str]:
        """The options of `gapfill classify` that mean the same."""
        switches = {"--whole": self.whole, "--language-model": self.language_model}
        chosen = [flag for flag, wanted in switches.items() if wanted]
        return [*chosen, "--model", str(self.model)] if self.model else chosen

    def summary(self) -> dict[str, Cell]:
        """For the settings sheet of a workbook."""
        return {
            "Each chain is one domain": "yes" if self.whole else "no",
            "Language model for every sequence": "yes" if self.language_model else "no",
            "Model": str(self.model or "as shipped"),
        }


@lru_cache(maxsize=1)
def _parsed(data: bytes, name: str) -> Classifier:
    return parse_classifier(data, name)


@dataclass(frozen=True)
class Classifiers:
    """The settings with the user's model read in, so that they can go to another machine."""

    whole: bool
    language_model: bool
    model: tuple[bytes, str] | None

    @classmethod
    def of(cls, settings: ClassifySettings) -> Self:
        """Raises at once if the model cannot be used."""
        path = settings.model
        model = (read_bytes(path), path.name) if path else None
        if path and settings.model_signature:
            check_unchanged(path.name, settings.model_signature, file_signature(path))
        if model:
            _parsed(*model)
        return cls(settings.whole, settings.language_model, model)

    @property
    def own(self) -> Classifier | None:
        """The user's model."""
        return _parsed(*self.model) if self.model else None

    def _own(self, reads: InputKind) -> Classifier | None:
        own = self.own
        return own if own and reads in own.reads else None

    def for_structures(self) -> Classifier:
        return self._own(InputKind.STRUCTURE) or default_for_structures()

    def for_sequences(self) -> Classifier:
        from gapfill_gui.cath.sequence.domains import choose_classifier

        return choose_classifier(self._own(InputKind.SEQUENCE), self.language_model)

    def prepare_for_sequences(self, progress: Progress) -> None:
        """Fetch the language model if it is needed, before any worker asks for it."""
        from gapfill_gui.cath.sequence.domains import prepare

        prepare(self.language_model, progress)
