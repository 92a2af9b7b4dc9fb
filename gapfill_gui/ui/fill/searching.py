"""Finding homologs from the window: choosing a database, searching it, and asking NCBI."""

from collections.abc import Callable, Sequence
from enum import auto
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit

from gapfill_gui.common.errors import LimitError
from gapfill_gui.common.progress import Progress
from gapfill_gui.jobs.search.job import Found, find_homologs, unmatched_words
from gapfill_gui.jobs.search.sources import HomologSource, LocalSource, NcbiSource
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui import preferences, theme
from gapfill_gui.ui.fill.lookup import Lookup
from gapfill_gui.ui.fill.opening import EXAMPLE
from gapfill_gui.ui.fill.session import Session
from gapfill_gui.ui.topics import Topic
from gapfill_gui.ui.widgets import dialogs
from gapfill_gui.ui.widgets.forms import Prompt
from gapfill_gui.ui.workspace import Menu

_GET, _CHOOSE = "Get Swiss-Prot", "Choose a file…"


class SearchTopic(Topic):
    DATABASE = auto()
    SEARCH = auto()
    UNMATCHED = auto()


class Searching:
    """The actions that search, and the warning about homologs that match nothing."""

    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        self._jobs = count()
        self._unmatched = Lookup(self._workspace, "", unmatched_words, self.refresh, keep=4)
        self._warning = ""
        # The names of the scaffolds for which a search has been asked, whatever came of it.
        self.asked: set[str] = set()
        session.scaffolds_added.connect(self._search_for_new)
        add = self._workspace.add_action
        self.find_action = add(
            Menu.TOOLS,
            "Find &homologs",
            self.find,
            "Ctrl+Shift+F",
            "Search a protein database on this computer for all the scaffolds",
        )
        self.ncbi_action = add(Menu.TOOLS, "Search at &NCBI…", self.ask_ncbi)
        self.database_actions = [
            add(Menu.TOOLS, "Choose a &database…", self.choose),
            add(Menu.TOOLS, "Get &Swiss-Prot…", self.ask_swissprot),
            add(Menu.TOOLS, "&Forget the database", self.forget),
        ]

    def refresh(self) -> None:
        document, messages = self._session.document, self._workspace.messages
        for action in (self.find_action, self.ncbi_action):
            action.setEnabled(bool(document.entries))
        files = tuple(file for file in document.inputs.homologs if not file.database)
        warning = ""
        if files and document.entries:
            reply = self._unmatched.ask(files, document.scaffolds)
            warning = self._warning if reply.pending else reply.answer or ""
        if warning != self._warning:
            self._warning = warning
            messages.clear(SearchTopic.UNMATCHED)
            if warning:
                messages.warning(warning, SearchTopic.UNMATCHED, {"Find homologs": self.find})

    @property
    def is_busy(self) -> bool:
        return self._workspace.is_busy_with([SearchTopic.DATABASE, SearchTopic.SEARCH])

    def find(self) -> None:
        """Search for every scaffold, after asking for a database if there is none."""
        if preferences.chosen_database():
            self.search_for(self._session.document.scaffolds)
        else:
            self._ask_database()
        self.asked.update(scaffold.name for scaffold in self._session.document.scaffolds)
        self._session.changed.emit()

    def _ask_database(self) -> None:
        from gapfill_gui.homologs.swissprot import SIZE_WORDS

        answer = dialogs.ask_choice(
            self._workspace,
            "Which database should be searched?",
            f"Swiss-Prot comes from UniProt: {SIZE_WORDS}. Or choose any FASTA file of proteins. "
            "Either way, your sequences stay on this computer.",
            [_GET, _CHOOSE],
        )
        if answer == _GET:
            self._get_swissprot()
        elif answer == _CHOOSE:
            self.choose()

    def search_for(self, scaffolds: Sequence[Scaffold]) -> None:
        """In the chosen database, if there is one."""
        if (path := preferences.chosen_database()) and scaffolds:
            self._search(f"Searching {path.name}", lambda p: LocalSource(path, p), scaffolds)

    def choose(self) -> None:
        if path := dialogs.ask_open_path(self._workspace, "Choose a FASTA file of proteins"):
            self._adopt(f"Indexing {path.name}", lambda _: path.absolute())

    def ask_swissprot(self) -> None:
        from gapfill_gui.homologs.swissprot import SIZE_WORDS

        detail = f"It is {SIZE_WORDS}. None of your sequences is sent."
        if dialogs.ask_choice(self._workspace, "Download Swiss-Prot from UniProt?", detail, [_GET]):
            self._get_swissprot()

    def forget(self) -> None:
        preferences.choose_database(None)
        self._workspace.messages.success("New scaffolds will not be searched.", SearchTopic.SEARCH)

    def ask_ncbi(self) -> None:
        """Show what would be sent of the scaffold in view, and send it only on a yes."""
        from gapfill_gui.homologs.ncbi import query_text

        assert self._session.entry
        scaffolds = [self._session.entry.scaffold]
        text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        text.setFont(theme.monospace())
        try:
            text.setPlainText(query_text(scaffolds))
        except LimitError as error:
            self._workspace.messages.error(str(error), SearchTopic.SEARCH)
            return
        prompt = Prompt(
            self._workspace,
            "Search at NCBI",
            "This text will leave your computer, for NCBI's public BLAST service in the United "
            "States. Do not send a confidential sequence. The search takes minutes.",
            text,
            lambda: self._search("Searching at NCBI", lambda _: NcbiSource(), scaffolds),
        )
        prompt.ask_consent("Send to NCBI")
        prompt.resize(640, 300)

    def _search_for_new(self, scaffolds: Sequence[Scaffold]) -> None:
        """The example comes with its homologs, and an assembled chain with its fills."""
        document = self._session.document
        files = (file for file in document.scaffold_files if file.path == str(EXAMPLE[0].path))
        passed = {scaffold.name for file in files for scaffold in file.scaffolds}
        passed |= {entry.scaffold.name for entry in document.entries if entry.assembled}
        self.search_for([scaffold for scaffold in scaffolds if scaffold.name not in passed])

    def _get_swissprot(self) -> None:
        from gapfill_gui.homologs.swissprot import download_swissprot

        self._adopt("Downloading Swiss-Prot", download_swissprot)

    def _adopt(self, title: str, obtain: Callable[[Progress], Path]) -> None:
        """A file becomes the chosen database once it has been indexed, and is searched at once."""

        def finish(source: LocalSource) -> None:
            preferences.choose_database(Path(source.database))
            words = f"{source.name} is ready, with {source.index.proteins:,} proteins."
            self._workspace.messages.success(words, SearchTopic.SEARCH)
            self.search_for(self._session.document.scaffolds)

        self._workspace.messages.clear(SearchTopic.SEARCH)
        self._workspace.run(
            SearchTopic.DATABASE,
            title,
            lambda progress: LocalSource(obtain(progress), progress),
            finish,
            on_error=self._fail,
        )

    def _search(
        self,
        title: str,
        source: Callable[[Progress], HomologSource],
        scaffolds: Sequence[Scaffold],
    ) -> None:
        session, messages = self._session, self._workspace.messages
        self.asked.update(scaffold.name for scaffold in scaffolds)

        def finish(found: Found) -> None:
            if not session.document.entries:
                return
            try:
                session.edit("find homologs", session.document.with_hits(found.file))
            except LimitError as error:
                messages.error(str(error), SearchTopic.SEARCH)
            else:
                say = messages.warning if found.unmatched else messages.success
                say(found.words(session.document.inputs.homologs), SearchTopic.SEARCH)

        self._workspace.run(
            (SearchTopic.SEARCH, next(self._jobs)),
            title,
            lambda progress: find_homologs(source(progress), scaffolds, progress),
            finish,
            on_error=self._fail,
        )

    def _fail(self, message: str) -> None:
        self._workspace.messages.error(message, SearchTopic.SEARCH, {_CHOOSE: self.choose})
