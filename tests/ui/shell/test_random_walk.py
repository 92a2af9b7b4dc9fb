"""Random actions in the window, with kills and changed files among them.

However the window ends, the next one shows what it last showed, or offers to recover that.
"""

import random
from pathlib import Path

import pytest

from gapfill_gui.project.linked_files import holds
from gapfill_gui.ui.fill.path import Page
from gapfill_gui.ui.shell import projects
from gapfill_gui.ui.shell.routing import Place
from gapfill_gui.ui.topics import ShellTopic
from gapfill_gui.ui.widgets import dialogs
from tests.project.test_changed_files import CAPSID, SPECTRUM

STEPS = 30
NOTHING = (None, None)


def shown(window):
    """The work, without the folders of its linked files: a copy may stand in for one."""
    project = window.projects.snapshot()
    project = project.relinked({path: Path(path).name for path in project.contents()})
    return project.fill, project.classify


class Walk:
    """A user who saves whenever she is asked to, and takes every offer to recover."""

    def __init__(self, seed, folder, new_window, drop, settle, qtbot, monkeypatch):
        self.random, self.folder = random.Random(seed), folder
        self._new_window, self._drop, self._settle, self._qtbot = new_window, drop, settle, qtbot
        self.window, self.path = new_window(), None
        self.structure, self.spectra = folder / "capsid.pdb", folder / "run.mgf"
        self.change_the_structure()
        self.change_the_spectra()
        monkeypatch.setattr(dialogs, "ask_choice", lambda *asked: asked[-1][0])
        monkeypatch.setattr(dialogs, "ask_save_path", self._name_a_file)

    def _name_a_file(self, _parent, _title, _name, formats):
        kind, suffix = next(iter(formats.items()))
        path = self.folder / f"{self.random.getrandbits(32):x}{suffix}"
        self.path = path if suffix == ".gapfill" else self.path
        return path, kind

    def _editor(self):
        fill = self.window.show_place(Place.FILL)
        if not fill.session.entry:
            self.paste_a_scaffold()
        self.settle()
        return fill.editor

    def _inspector(self):
        classify = self.window.show_place(Place.CLASSIFY)
        if not classify.results.rows:
            self.drop_the_structure()
        self.settle()
        return classify.inspector

    def _type(self, field, text):
        field.setFocus()
        field.selectAll()
        self._qtbot.keyClicks(field, text)

    def _start_again(self, last):
        """With the project if there is one, as by a double click."""
        self.window = self._new_window(*filter(None, [self.path]))
        self.settle()
        for banner in list(self.window.projects.offers.banners.values()):
            assert banner.isVisible() and "Saved" not in self.window.header.project.text()
            banner.buttons["Recover"].click()
            self.settle()
        self._check(last)

    def _check(self, last):
        assert shown(self.window) == last
        project = self.window.projects.snapshot()
        changed = [path for path, held in project.contents().items() if not holds(path, held)]
        assert changed == list(project.missing)
        assert not changed or ShellTopic.MISSING_FILES in self.window.current.messages.banners

    def settle(self):
        self._settle(self.window)

    def paste_a_scaffold(self):
        self.window.show_place(Place.FILL)
        self._drop(self.window, f">s\nMQIFVKTL{'-' * self.random.randint(2, 5)}ITLEVE")

    def accept_the_best_fills(self):
        self._editor()
        self.window.current.commands.edits.accept_best()

    def write_a_note(self):
        editor = self._editor()
        editor.turn_to(Page.NOTES)
        self._type(editor.notes.text, f"tube {self.random.randrange(99)}")

    def type_a_mass_and_close(self):
        editor, mass = self._editor(), self.random.randrange(2000, 2400)
        editor.turn_to(Page.INTACT)
        self._type(editor.intact.form.mass, str(mass))
        self.close()
        assert mass in [
            entry.intact and entry.intact.mass for entry in shown(self.window)[0].entries
        ]

    def split_a_domain(self):
        inspector = self._inspector()
        if not inspector.detail.residues.isEnabled():
            return None
        inspector.selection.point_at(self.random.randrange(1, 70))
        inspector.split.trigger()
        return inspector.selection.domains

    def split_a_domain_and_close(self):
        domains = self.split_a_domain()
        self.close()
        assert not domains or domains in [chain.domains for chain in shown(self.window)[1].chains]

    def drop_the_structure(self):
        self.window.show_place(Place.CLASSIFY)
        self._drop(self.window, self.structure)

    def drop_the_spectra(self):
        self._drop(self.window, self.spectra)

    def change_the_structure(self):
        moved = f"19.{self.random.randrange(1000):03}".encode()
        self.structure.write_bytes(CAPSID.replace(b"19.594", moved))

    def break_the_structure(self):
        self.structure.write_bytes(CAPSID[: self.random.choice([0, 50_000])])

    def change_the_spectra(self):
        self.spectra.write_text(SPECTRUM.replace("204", str(self.random.randrange(200, 400))))

    def delete_a_file(self):
        self.random.choice([self.structure, self.spectra]).unlink(missing_ok=True)

    def undo(self):
        self.window.menus.undo.trigger()

    def export(self):
        for action in self.window.menus.export.actions()[:1]:
            action.trigger()

    def save(self):
        self.window.menus.save.trigger()

    def save_as(self):
        self.window.projects.save_as()

    def leave_and_come_back(self):
        last = shown(self.window)
        self.window.projects.new()
        self.settle()
        assert shown(self.window) == NOTHING
        if self.path:
            self._drop(self.window, self.path)
        self._check(last)

    def close(self):
        window = self.window
        window.close()
        self._qtbot.waitUntil(window.isHidden, timeout=60_000)
        self._start_again(shown(window))

    def kill(self):
        """A moment after the last action. Nothing of the window runs again, and its locks go."""
        window = self.window
        self._qtbot.waitUntil(
            lambda: not window.projects._autosave_timer.isActive(), timeout=60_000
        )
        self.settle()
        window.runner.shut_down()
        window.projects._recovery.release()
        window.hide()
        self._start_again(shown(window))


ACTIONS = [name for name in vars(Walk) if not name.startswith("_") and name != "settle"]


@pytest.mark.parametrize("seed", (0, 5, 7))
def test_the_work_is_there_however_the_window_ends(
    seed, tmp_path, new_window, drop, settle, qtbot, monkeypatch
):
    monkeypatch.setattr(projects, "AUTOSAVE_MS", 10)
    walk = Walk(seed, tmp_path, new_window, drop, settle, qtbot, monkeypatch)
    for action in [*walk.random.choices([*ACTIONS, "kill"], k=STEPS), "kill"]:
        print(action)
        getattr(walk, action)()
        walk.settle()
