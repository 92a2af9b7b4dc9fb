"""What the window remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter

from gapfill_gui.common.folders import home_folder

_MOST_RECENT = 10


def _settings() -> QSettings:
    return QSettings(str(home_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def text(name: str, default: str = "") -> str:
    return str(_settings().value(name, default))


def state(name: str) -> QByteArray:
    """A widget's saved state: empty, and so refused by the widget, if there is none."""
    value = _settings().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()


def store(name: str, value: str | list[str] | QByteArray) -> None:
    _settings().setValue(name, value)


def last_folder() -> str:
    return text("folder", str(Path.home()))


def set_last_folder(path: Path) -> None:
    store("folder", str(path))


def chosen_database() -> Path | None:
    """The protein database that is searched, whichever project is open."""
    name = text("database")
    return Path(name) if name else None


def choose_database(path: Path | None) -> None:
    store("database", str(path or ""))


def recent_projects() -> list[Path]:
    names = _settings().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def add_recent_project(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_projects()])
    store("recent", [str(each) for each in paths][:_MOST_RECENT])


def remember_splitter(splitter: QSplitter) -> None:
    name = f"splitters/{splitter.objectName()}"
    splitter.restoreState(state(name))
    splitter.splitterMoved.connect(lambda: store(name, splitter.saveState()))
