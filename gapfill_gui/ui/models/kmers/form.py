"""The settings of the k-mer method, as controls."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from gapfill_gui.cath.kmers.settings import (
    BLOCK_KS,
    RESIDUE_KS,
    Algorithm,
    DomainFilter,
    KmerProtocol,
    KmerSizes,
    Study,
)
from gapfill_gui.common.errors import InputError
from gapfill_gui.ui.widgets.controls import column, row
from gapfill_gui.ui.widgets.knob_forms import Ticks
from gapfill_gui.ui.widgets.text import label, tooltip

# Whether each choice varies the k of residues, and that of blocks.
_SWEEPS = {"Residue k": (True, False), "Block k": (False, True), "Both alike": (True, True)}
_PROTOCOL_TIPS = {
    KmerProtocol.RANDOM: "The paper's protocol. Close relatives sit on both sides of the split.",
    KmerProtocol.SUPERFAMILIES: "What to expect for a protein unlike any in the training data.",
}


def _spin(name: str, allowed: range, value: int, prefix: str = "") -> QSpinBox:
    spin = QSpinBox(minimum=allowed[0], maximum=allowed[-1], value=value, prefix=prefix)
    spin.setAccessibleName(name)
    return spin


def choice_box(name: str, titles: Sequence[str] = ()) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.addItems(titles)
    return box


class KmerForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.residues, self.blocks = QCheckBox("Residues"), QCheckBox("Protein Blocks")
        self.residues.setChecked(True)
        self.blocks.setToolTip(tooltip("A letter for the backbone's shape. Needs structures."))
        self.residue_k = _spin("k of residues", RESIDUE_KS, 5, "k = ")
        self.block_k = _spin("k of Protein Blocks", BLOCK_KS, 13, "k = ")
        self.algorithm = choice_box("Classifier", [each.label for each in Algorithm])
        self.architectures = choice_box("Architectures", ["40 architectures", "12 architectures"])
        self.gapless = QCheckBox("Gapless domains only")
        self.gapless.setToolTip(tooltip("No unknown residue, chain break or missing atom"))
        titles = {each: each.label for each in KmerProtocol}
        self.protocols = Ticks(titles, tuple(KmerProtocol), _PROTOCOL_TIPS, columns=1)
        self.folds = QCheckBox("Five-fold cross-validation too")
        self.folds.setChecked(True)
        self.folds.setToolTip(tooltip("Beside the 20% holdout; it takes about five times as long."))
        self.swept = choice_box("Which k to sweep", list(_SWEEPS))
        self.first = _spin("First k of the sweep", RESIDUE_KS, RESIDUE_KS[0])
        self.last = _spin("Last k of the sweep", RESIDUE_KS, RESIDUE_KS[-1])
        self.setLayout(
            column(
                label("Count k-mers of", "section"),
                row(self.residues, None, self.residue_k),
                row(self.blocks, None, self.block_k),
                label("Classifier", "section"),
                row(self.algorithm, self.architectures, spacing=4),
                self.gapless,
                label("Measure", "section"),
                self.protocols,
                self.folds,
                label("Sweep", "section"),
                row(self.swept, None, self.first, label("to"), self.last, spacing=4),
                spacing=4,
            )
        )
        self.swept.currentIndexChanged.connect(self._follow_sweep)

    def selection(self) -> DomainFilter:
        return DomainFilter(self.architectures.currentIndex() == 1, self.gapless.isChecked())

    def study(self, sweep: bool = False) -> Study:
        """Raises `InputError` if the controls leave nothing to do."""
        residue_k = self.residue_k.value() * self.residues.isChecked()
        block_k = self.block_k.value() * self.blocks.isChecked()
        if sweep:
            residues, blocks = _SWEEPS[self.swept.currentText()]
            first, last = sorted((self.first.value(), self.last.value()))
            points = tuple(
                KmerSizes(k if residues else residue_k, k if blocks else block_k)
                for k in range(first, last + 1)
            )
        else:
            points = (KmerSizes(residue_k, block_k),)
        if not self.protocols.value():
            raise InputError("Choose what to measure: recognition, prediction or both.")
        algorithm = list(Algorithm)[self.algorithm.currentIndex()]
        protocols, folds = self.protocols.value(), self.folds.isChecked()
        return Study(points, algorithm, self.selection(), protocols, folds)

    def _follow_sweep(self) -> None:
        residues, _ = _SWEEPS[self.swept.currentText()]
        largest = (RESIDUE_KS if residues else BLOCK_KS)[-1]
        for spin in (self.first, self.last):
            spin.setMaximum(largest)
        self.last.setValue(largest)
