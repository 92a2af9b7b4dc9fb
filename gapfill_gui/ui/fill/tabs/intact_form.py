"""The fields of an intact mass: what was weighed, and in what state."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from gapfill_gui.filling.intact import GLYCANS, MAX_DISULFIDES, Change, IntactMass, Molecule
from gapfill_gui.jobs.fill.intact_words import CHANGE_NAMES, MOLECULE_NAMES, carried_words
from gapfill_gui.jobs.fill.setting_text import (
    parse_ending,
    parse_glycans,
    parse_intact_mass,
    parse_intact_tolerance,
)
from gapfill_gui.sequences.modifications import CYSTEINE_CHEMISTRIES, Modification
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.widgets.controls import column, row
from gapfill_gui.ui.widgets.forms import (
    LineField,
    MenuBox,
    choice,
    complaining,
    counter,
    error_label,
    form,
    set_quietly,
)
from gapfill_gui.ui.widgets.text import label, tooltip

# The counter's value while the number of disulfides is not stated.
_USUAL = -1
_UNWEIGHED = IntactMass(0)


class IntactForm(QWidget):
    """Each edit is stored with the open scaffold, once that has a mass."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self._cysteines: Sequence[Modification | None] = ()
        self._changes: tuple[Change, ...] = ()
        store = self._store
        self.mass = LineField(store, "Intact mass in Da", "Neutral mass")
        self.tolerance = LineField(store, "Tolerance of the intact mass in Da")
        self.tolerance.setMaximumWidth(self.fontMetrics().horizontalAdvance("0.0000000"))
        self.molecule = choice(MOLECULE_NAMES.values(), lambda _: store(), "What was weighed")
        self.scale = choice(["Average", "Monoisotopic"], lambda _: store(), "The kind of mass")
        self.partner = choice([], lambda _: store(), "The scaffold of the other chain")
        self.ending = LineField(store, "Last residues of the Fd", "Ends in, if known")
        self.ending.setToolTip(tooltip("The heavy chain's last residues, such as KSCDKT"))
        self.disulfides = counter(
            _USUAL, MAX_DISULFIDES, store, "Usual: none in a chain or an Fd, all in a Fab or an IgG"
        )
        self.disulfides.setSpecialValueText("Usual S–S")
        self.disulfides.setSuffix(" S–S")
        self.cysteine = choice([], lambda _: store(), "What this sample's other cysteines carry")
        self.glycans = LineField(store, "Glycoforms", "Such as G0F, G1F")
        self.glycans.setToolTip(
            tooltip(f"Alternatives, or G0F/G1F for two on one molecule: {', '.join(GLYCANS)}")
        )
        self.carried = MenuBox("What else it carries")
        self.lysine_loss = self.carried.menu.addAction("C-terminal lysine lost", store)
        self.changes = {
            change: self.carried.menu.addAction(
                name[0].upper() + name[1:], partial(self._toggle, change)
            )
            for change, name in CHANGE_NAMES.items()
        }
        for action in self.carried.menu.actions():
            action.setCheckable(True)
        for box in (self.molecule, self.scale, self.partner, self.disulfides, self.cysteine):
            box.setAccessibleName(box.toolTip())
        self.error = error_label()
        self._chains = row(self.partner, self.ending, spacing=4)
        self._fields = form(
            {
                "Measured (Da)": row(self.mass, label("±"), self.tolerance, spacing=4),
                "Mass of": row(self.molecule, self.scale, spacing=4),
                "Chains": self._chains,
                "Cysteines": row(self.disulfides, self.cysteine, spacing=4),
                "Glycoforms": self.glycans,
                "Also": self.carried,
            }
        )
        self.setLayout(column(self._fields, self.error, None))

    def refresh(self) -> None:
        session, entry = self._session, self._session.entry
        assert entry
        others = [each.name for each in session.document.scaffolds if each is not entry.scaffold]
        if self._shown == (state := (session.selection.entry, entry.intact, others)):
            return
        self._shown, shown = state, entry.intact or _UNWEIGHED
        self.mass.setText(f"{shown.mass:.10g}" if entry.intact else "")
        self.tolerance.setText(f"{shown.tolerance:g}" if shown.tolerance else "")
        self.tolerance.setPlaceholderText(f"{shown.window:g}")
        self.molecule.setCurrentIndex(list(MOLECULE_NAMES).index(shown.molecule))
        self.scale.setCurrentIndex(not shown.average)
        self.partner.clear()
        self.partner.addItems(others)
        self.partner.setPlaceholderText("Other chain")
        self.partner.setCurrentIndex(
            0 if len(others) == 1 else self.partner.findText(shown.partner)
        )
        self.ending.setText(shown.ends_with)
        set_quietly(self.disulfides, _USUAL if shown.disulfides is None else shown.disulfides)
        self._cysteines = list(dict.fromkeys([*CYSTEINE_CHEMISTRIES.values(), shown.cysteine]))
        self.cysteine.clear()
        self.cysteine.addItems([each.name if each else "Free" for each in self._cysteines])
        self.cysteine.setCurrentIndex(self._cysteines.index(shown.cysteine))
        self.glycans.setText(", ".join(shown.glycans))
        self.lysine_loss.setChecked(shown.lysine_loss)
        self._changes = shown.changes
        self._show_choices()
        self.error.hide()

    def _chosen(self) -> IntactMass:
        """What the lists and menus say, with no mass yet."""
        molecule = list(MOLECULE_NAMES)[self.molecule.currentIndex()]
        is_named = molecule.is_paired and self.partner.count() > 1
        return replace(
            _UNWEIGHED,
            average=not self.scale.currentIndex(),
            disulfides=None if self.disulfides.value() == _USUAL else self.disulfides.value(),
            lysine_loss=self.lysine_loss.isChecked(),
            cysteine=self._cysteines[self.cysteine.currentIndex()],
            changes=self._changes,
            molecule=molecule,
            partner=self.partner.currentText() if is_named else "",
        )

    def _show_choices(self) -> None:
        chosen = self._chosen()
        self._fields.setRowVisible(self._chains, chosen.molecule is not Molecule.CHAIN)
        self.partner.setVisible(chosen.molecule.is_paired)
        self.ending.setVisible(chosen.molecule.is_cut)
        for change, action in self.changes.items():
            action.setChecked(change in chosen.changes)
        self.carried.setItemText(0, ", ".join(carried_words(chosen)) or "Nothing known")

    def _toggle(self, change: Change) -> None:
        others = tuple(each for each in self._changes if each is not change)
        self._changes = others if change in self._changes else tuple(sorted([*others, change]))
        self._store()

    def _store(self) -> None:
        if not (entry := self._session.entry):
            return
        self._show_choices()
        with complaining(self.error):
            intact, tolerance = None, self.tolerance.text().strip()
            if self.mass.text().strip():
                chosen = self._chosen()
                intact = replace(
                    chosen,
                    mass=parse_intact_mass(self.mass.text()),
                    tolerance=parse_intact_tolerance(tolerance) if tolerance else None,
                    glycans=parse_glycans(self.glycans.text()),
                    ends_with=parse_ending(self.ending.text()) if chosen.molecule.is_cut else "",
                )
            self._session.edit_entry("set the intact mass", replace(entry, intact=intact))
