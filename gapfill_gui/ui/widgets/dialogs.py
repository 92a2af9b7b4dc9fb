"""Asking the user. Every modal question goes through here, so that tests can answer it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton, QWidget

from gapfill_gui.ui import preferences


def ask_choice(parent: QWidget, question: str, detail: str, choices: Sequence[str]) -> str | None:
    """One of `choices`, of which the first is the default, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "GapFill", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}".strip())
    role = QMessageBox.ButtonRole
    buttons = [QPushButton(choice) for choice in choices]
    buttons[0].setProperty("role", "primary")
    for each in buttons:
        box.addButton(each, role.AcceptRole)
    box.setDefaultButton(buttons[0])
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    clicked = box.clickedButton()
    return next((c for c, b in zip(choices, buttons, strict=True) if b is clicked), None)


def ask_open_paths(parent: QWidget, title: str, filters: str = "All files (*)") -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, preferences.last_folder(), filters)
    if names:
        preferences.set_last_folder(Path(names[0]).parent)
    return [Path(name) for name in names]


def ask_open_path(parent: QWidget, title: str, filters: str = "All files (*)") -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, preferences.last_folder(), filters)
    if name:
        preferences.set_last_folder(Path(name).parent)
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, preferences.last_folder())
    return Path(name) if name else None


def ask_save_path(
    parent: QWidget, title: str, suggested_name: str, formats: Mapping[str, str]
) -> tuple[Path, str] | None:
    """The path and the name of the format chosen. `formats` maps names to suffixes.

    A typed suffix wins over the chosen format, and a missing one is added.
    """
    filters = {f"{name} (*{suffix})": name for name, suffix in formats.items()}
    stem = "".join(c if c.isalnum() or c in " .-_" else "_" for c in suggested_name)
    for suffix in formats.values():
        stem = stem.removesuffix(suffix)
    start = Path(preferences.last_folder(), stem)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    preferences.set_last_folder(path.parent)
    preferred = filters.get(chosen, next(iter(formats)))
    for candidate in (preferred, *formats):
        if path.name.lower().endswith(formats[candidate]):
            return path, candidate
    path = path.with_name(path.name + formats[preferred])
    # The file dialog asked only about the name without its suffix.
    if path.exists() and not ask_choice(parent, f"{path.name} exists already.", "", ["Replace"]):
        return None
    return path, preferred
