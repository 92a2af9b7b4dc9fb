"""The chemistry and the method. What every sample needs is always in view."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from gapfill_gui.jobs.fill.fillers import ENSEMBLE_METHOD, MAX_RANKS, METHODS, FillSettings
from gapfill_gui.jobs.fill.setting_text import (
    DETECT,
    parse_positive,
    parse_variable,
    with_cysteine,
    write_cysteine,
)
from gapfill_gui.jobs.fill.words import METHOD_NAMES, finding_words, modification_words
from gapfill_gui.sequences.chemistry import TOLERANCE_PRESETS, Chemistry
from gapfill_gui.sequences.modifications import (
    CYSTEINE_CHEMISTRIES,
    VARIABLE_MODIFICATIONS,
    Modification,
)
from gapfill_gui.ui.fill.session import Selection, Session
from gapfill_gui.ui.widgets.controls import column, row
from gapfill_gui.ui.widgets.forms import (
    LineField,
    MenuBox,
    Prompt,
    choice,
    complaining,
    counter,
    error_label,
    form,
    set_quietly,
)
from gapfill_gui.ui.widgets.knob_forms import Folded
from gapfill_gui.ui.widgets.text import label, menu_text, tooltip

_CYSTEINES = [DETECT, *CYSTEINE_CHEMISTRIES]
_PRESETS = list(TOLERANCE_PRESETS.values())
_UNIT_DEFAULTS = (TOLERANCE_PRESETS["bottom-up"], TOLERANCE_PRESETS["top-down"])
_USUAL = "The usual ones"
_USUAL_TIP = (
    "Oxidation, deamidation, pyroglutamate, N-terminal acetyl, isotope errors, masses just outside "
    "the tolerance and rounded whole numbers are weighed without being declared."
)
_METHOD_TIP = (
    "Default gives probabilities, and uses reads and spectra.\n"
    "Published ensemble is the 11-mer method: it trains on the homologs and gives scores."
)


def _groups(chemistry: Chemistry) -> dict[str, tuple[Modification, ...]]:
    """The usual variable modifications, and the custom ones in use."""
    usual = {name.capitalize(): group for name, group in VARIABLE_MODIFICATIONS.items()}
    custom = [m for m in chemistry.variable if not any(m in group for group in usual.values())]
    return usual | {f"{each.name} on {each.residues or 'N terminus'}": (each,) for each in custom}


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: FillSettings | None = None
        self.cysteine = choice(
            [*map(str.capitalize, _CYSTEINES), "Custom mass…"],
            self._choose_cysteine,
            "What every cysteine carries. Detect works it out from the gaps, reads and spectra.",
        )
        self.detected = label(role="muted", wrap=True)
        self.detected.setAccessibleName("What was detected of the cysteines")
        self.masses = choice(
            ["Monoisotopic", "Average"],
            lambda index: self._set_chemistry(average=bool(index)),
            "How the gaps' masses were measured. A whole number is a nominal mass.",
        )
        self.preset = choice(
            map(str.capitalize, TOLERANCE_PRESETS),
            lambda index: self._set_tolerance(*_PRESETS[index]),
            "Sets the tolerance that is usual for a kind of experiment",
        )
        self.preset.setPlaceholderText("Custom")
        self.tolerance = LineField(self._type_tolerance, "Tolerance")
        self.unit = choice(["Da", "ppm"], self._choose_unit, "ppm are of the parent fragment")
        self.unit.setAccessibleName("Unit of the tolerance")
        self.parent_mass = LineField(self._type_tolerance, "Mass of the parent fragment in Da")
        self.parent_mass.setToolTip(tooltip("The fragment whose measurement gave the gap's mass"))
        self.modifications = MenuBox("Variable modifications")
        self.modifications.menu.aboutToShow.connect(self._list_modifications)
        self.method = choice(METHOD_NAMES.values(), self._choose_method, _METHOD_TIP)
        self.ranks = counter(1, MAX_RANKS, lambda: self._set(ranks=self.ranks.value()))
        self.error = error_label()
        self._form = form(
            {
                "Cysteine": self.cysteine,
                "Instrument": self.preset,
                "Tolerance": row(self.tolerance, self.unit, spacing=4),
                "Parent (Da)": self.parent_mass,
            }
        )
        self._form.insertRow(1, self.detected)
        rarer = QWidget()
        rarer.setLayout(
            form(
                {
                    "Variable": self.modifications,
                    "Masses": self.masses,
                    "Method": self.method,
                    "Fills listed": self.ranks,
                }
            )
        )
        # The two forms' fields line up.
        widest = self._form.labelForField(self.preset).sizeHint().width()
        for name in rarer.findChildren(QLabel):
            name.setMinimumWidth(widest)
        self.more = Folded("More settings", rarer)
        title = label("Chemistry and method", "section")
        self.setLayout(column(title, self._form, self.error, self.more, spacing=4))

    def _show_detected(self) -> None:
        document, words = self._session.document, ""
        if document.entries and document.settings.chemistry.detect_cysteine:
            reply = self._session.answers.sample(document.inputs)
            finding = reply.answer.cysteine if reply.answer else None
            words = finding_words(finding) if finding else "Detecting…" if reply.pending else ""
        self.detected.setText(words)
        self._form.setRowVisible(self.detected, bool(words))

    def refresh(self) -> None:
        self._show_detected()
        settings = self._session.document.settings
        if settings == self._shown:
            return
        self._shown, chemistry = settings, settings.chemistry
        self.error.hide()
        chosen = DETECT if chemistry.detect_cysteine else write_cysteine(chemistry.cysteine)
        custom = None if chosen in _CYSTEINES else chemistry.cysteine
        self.cysteine.setItemText(
            len(_CYSTEINES), f"{custom.name} Da…" if custom else "Custom mass…"
        )
        self.cysteine.setCurrentIndex(len(_CYSTEINES) if custom else _CYSTEINES.index(chosen))
        self.masses.setCurrentIndex(chemistry.average)
        now = chemistry.tolerance, chemistry.ppm, chemistry.parent_mass
        self.preset.setCurrentIndex(_PRESETS.index(now) if now in _PRESETS else -1)
        self.tolerance.setText(f"{chemistry.tolerance:g}")
        self.unit.setCurrentIndex(chemistry.ppm)
        self.parent_mass.setText(f"{chemistry.parent_mass:g}")
        self._form.setRowVisible(self.parent_mass, chemistry.ppm)
        names = [
            name for name, group in _groups(chemistry).items() if group[0] in chemistry.variable
        ]
        none = "No modifications" if chemistry.declared_only else _USUAL
        summary = f"{len(names)} modifications" if len(names) > 1 else "".join(names) or none
        self.modifications.setItemText(0, summary)
        lines = [*map(modification_words, chemistry.variable)]
        lines += [] if chemistry.declared_only else [_USUAL_TIP]
        self.modifications.setToolTip(tooltip("\n".join(lines) or "Those that a fill may carry"))
        saved = Path(settings.model).stem if settings.model else ""
        self.method.setItemText(
            METHODS.index(ENSEMBLE_METHOD), saved or METHOD_NAMES[ENSEMBLE_METHOD]
        )
        self.method.setCurrentIndex(METHODS.index(settings.method))
        set_quietly(self.ranks, settings.ranks)
        # A setting that changes the results must not be out of sight.
        is_usual = summary == _USUAL and not chemistry.average and not self.method.currentIndex()
        if not is_usual:
            self.more.button.setChecked(True)

    def _set(self, **changes: Any) -> None:
        session = self._session
        kept = Selection(session.selection.entry, session.selection.gap, session.selection.stretch)
        session.edit("change a setting", session.document.with_settings(**changes), kept)

    def _set_chemistry(self, **changes: Any) -> None:
        self._set(chemistry=replace(self._session.document.settings.chemistry, **changes))

    def _choose_method(self, index: int) -> None:
        if METHODS[index] != self._session.document.settings.method:
            self._set(method=METHODS[index], model=None)

    def _set_cysteine(self, text: str) -> None:
        self._set(chemistry=with_cysteine(self._session.document.settings.chemistry, text))

    def _choose_cysteine(self, index: int) -> None:
        if index < len(_CYSTEINES):
            self._set_cysteine(_CYSTEINES[index])
            return
        # Until the dialog is answered, the box shows what is still in force.
        self._shown = None
        self.refresh()
        field = QLineEdit(placeholderText="+125.0477")
        Prompt(
            self,
            "Cysteine",
            "The mass that is added to every cysteine, in Da:",
            field,
            lambda: self._set_cysteine(field.text().strip()),
        )

    def _set_tolerance(self, tolerance: float, ppm: bool, parent_mass: float) -> None:
        self._set_chemistry(tolerance=tolerance, ppm=ppm, parent_mass=parent_mass)

    def _type_tolerance(self) -> None:
        with complaining(self.error):
            tolerance, parent = (
                parse_positive(f.text()) for f in (self.tolerance, self.parent_mass)
            )
            self._set_tolerance(tolerance, bool(self.unit.currentIndex()), parent)

    def _choose_unit(self, index: int) -> None:
        """A figure in one unit makes no sense in the other."""
        if bool(index) != self._session.document.settings.chemistry.ppm:
            self._set_tolerance(*_UNIT_DEFAULTS[index])

    def _list_modifications(self) -> None:
        menu, chemistry = self.modifications.menu, self._session.document.settings.chemistry
        menu.clear()
        for name, group in _groups(chemistry).items():
            action = menu.addAction(menu_text(name))
            action.setCheckable(True)
            action.setChecked(group[0] in chemistry.variable)
            action.toggled.connect(partial(self._allow, group))
        menu.addSeparator()
        usual = menu.addAction("Infer the usual ones")
        usual.setCheckable(True)
        usual.setChecked(not chemistry.declared_only)
        usual.toggled.connect(lambda infers: self._set_chemistry(declared_only=not infers))
        menu.addAction("Custom…", self._ask_modification)

    def _allow(self, group: tuple[Modification, ...], allowed: bool) -> None:
        others = (m for m in self._session.document.settings.chemistry.variable if m not in group)
        self._set_chemistry(variable=(*others, *(group if allowed else ())))

    def _ask_modification(self) -> None:
        field = QLineEdit(placeholderText="ST:+203.079")
        Prompt(
            self,
            "Custom modification",
            "The residues that can carry it, a colon, and its mass in Da. "
            "Put ^ in front if it is found only at the N terminus.",
            field,
            lambda: self._allow(parse_variable("".join(field.text().split())), True),
        )
