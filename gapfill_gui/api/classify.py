"""Classifying without the window: `classify`, and what `gapfill classify` shares with it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from gapfill_gui.api.given import PathOrText, paths_or_texts
from gapfill_gui.cath.kmers.shipped import model_path
from gapfill_gui.cath.sequence.esm_files import adopt_folder
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.parallel.batches import Batching
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.common.table_files import SEPARATORS, write_table
from gapfill_gui.common.tables import Cell, Table
from gapfill_gui.formats.kinds import PROJECT_SUFFIX
from gapfill_gui.jobs.classify import job
from gapfill_gui.jobs.classify.chains import Setup
from gapfill_gui.jobs.classify.inputs import ClassifyInputs, list_inputs
from gapfill_gui.jobs.classify.pasted import pasted_inputs, unused_labels
from gapfill_gui.jobs.classify.rows import DomainRow, Status, domain_table
from gapfill_gui.jobs.classify.settings import ClassifySettings
from gapfill_gui.jobs.classify.updates import ChainList, catch_up
from gapfill_gui.jobs.exports.domains import WRITERS
from gapfill_gui.jobs.exports.outputs import check_outputs

PathLike = str | os.PathLike[str]
# Writes the table, with the settings for a workbook's second sheet.
TableWriter = Callable[[Table, Mapping[str, Cell]], None]


@dataclass(frozen=True, repr=False)
class Classification:
    """The result of `classify`: a row for each domain, and for each chain or file without one.

    `notes` are what the command would say on standard error.
    """

    rows: Sequence[DomainRow]
    notes: list[str]

    def records(self) -> list[dict[str, Cell]]:
        """The rows of the table of domains, as dictionaries by column name."""
        return domain_table(self.rows).records()

    def __repr__(self) -> str:
        counts = Counter(row.status for row in self.rows)
        summary = ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status])
        return f"<Classification: {summary}>"


def classify(
    inputs: PathOrText | Iterable[PathOrText],
    *,
    whole: bool = False,
    language_model: bool = False,
    language_model_folder: PathLike | None = None,
    model: PathLike | None = None,
    output: PathLike | None = None,
    separator: str | None = None,
    fasta: PathLike | None = None,
    coordinates: PathLike | None = None,
    pymol: PathLike | None = None,
    chimerax: PathLike | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Classification:
    """Cut proteins into domains, and name their CATH architectures.

    `inputs` is one or several of: a structure or sequence file, a folder or zip of them, a file's
    text, and a project. Each keyword is the flag of `gapfill classify` with that name. A file
    that cannot be read keeps a row; if none can, this raises `GapFillError`.

    >>> result = classify("MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLV")
    >>> result
    <Classification: 1 ok>
    >>> result.records()[0]["architecture"]
    '3.10 Roll'
    """
    if separator not in (None, *SEPARATORS):
        raise InputError(f"The separator is one of {', '.join(SEPARATORS)}, not {separator!r}.")
    given, notes, table_path = paths_or_texts(inputs), list[str](), _path(output)
    exports = {"fasta": fasta, "coordinates": coordinates, "pymol": pymol, "chimerax": chimerax}

    def write(table: Table, settings: Mapping[str, Cell]) -> None:
        if table_path:
            mark = SEPARATORS[separator] if separator else None
            write_table(table, table_path, separator=mark, settings=settings)

    run = ClassifyRun(
        paths=[each for each in given if isinstance(each, Path)],
        texts=[each for each in given if isinstance(each, str)],
        settings=ClassifySettings(
            whole, language_model, model_path(os.path.expanduser(model)) if model else None
        ),
        language_model_folder=_path(language_model_folder),
        output=table_path,
        exports={name: path for name, each in exports.items() if (path := _path(each))},
        batching=Batching(jobs, cluster),
        note=notes.append,
    )
    return Classification(run(write, keep_rows=True), notes)


def _path(given: PathLike | None) -> Path | None:
    return Path(given).expanduser() if given else None


@dataclass(frozen=True, kw_only=True)
class ClassifyRun:
    """One classification from its inputs to its files, for the command line and the API.

    `exports` has a path for any of `WRITERS`. `note` is told what the user should know.
    """

    paths: Sequence[str | Path]
    texts: Sequence[str] = ()
    settings: ClassifySettings
    language_model_folder: Path | None
    output: Path | None
    exports: Mapping[str, Path]
    batching: Batching
    note: Callable[[str], None]
    progress: Progress = UNWATCHED

    def __call__(self, write: TableWriter, keep_rows: bool = False) -> list[DomainRow]:
        """Write the table, then the exports.

        The rows are returned if the exports or `keep_rows` need them. Otherwise they are streamed,
        so that memory does not grow with the batch.
        """
        settings = self.settings
        if self.language_model_folder:
            adopt_folder(self.language_model_folder, self.progress)
            settings = replace(settings, language_model=True)
        # Not `is_project`, whose module would bring all of filling into every run.
        projects = [path for path in self.paths if Path(path).suffix.lower() == PROJECT_SUFFIX]
        rows: Iterable[DomainRow]
        if len(projects) > 1:
            raise InputError("Give one project at a time: each has settings of its own.")
        if projects:
            rows, settings = self._project_rows(projects[0], settings)
        else:
            inputs = self._read(self.paths, unused_labels(()), filter(None, [settings.model]))
            batch = job.classify(inputs, settings, self.progress, self.batching)
            rows = _unless_all_failed(chain.from_iterable(batch))
        kept = list(rows) if keep_rows or self.exports else []
        write(domain_table(iter(kept or rows)), settings.summary())
        for name, path in self.exports.items():
            WRITERS[name](kept, path, self.progress)
        return kept

    def _read(
        self, paths: Sequence[str | Path], labels: Iterator[str], also_read: Iterable[Path]
    ) -> ClassifyInputs:
        """The inputs, once it is clear that no output would replace one."""
        files = list_inputs(paths, self.progress) if paths else ClassifyInputs(())
        parts = [files, *map(pasted_inputs, self.texts, labels)]
        weights = self.language_model_folder.glob("*") if self.language_model_folder else ()
        check_outputs([self.output, *self.exports.values()], [*files.paths, *weights, *also_read])
        for note in chain.from_iterable(part.notes for part in parts):
            self.note(note)
        return ClassifyInputs(tuple(item for part in parts for item in part.items))

    def _project_rows(
        self, path: str | Path, settings: ClassifySettings
    ) -> tuple[list[DomainRow], ClassifySettings]:
        """What the window would export if these settings were chosen and the other inputs added."""
        from gapfill_gui.project.opening import link_notes, open_project

        # The window knows its files by their absolute paths.
        others = [os.path.abspath(each) for each in self.paths if each != path]
        given = [*map(Path, others), *filter(None, [settings.model])]
        project, name = open_project(Path(path), given, self.progress), Path(path).name
        document = project.classify
        if document is None:
            raise InputError(f"{name} holds nothing to classify. Try gapfill fill {name}.")
        linked = [Path(path), *project.paths(), *filter(None, [settings.model])]
        added = self._read(others, unused_labels(document.sources()), linked)
        for note in link_notes(project, {source.path for source in document.signatures()}):
            self.note(note)

        setup = _overridden(document.setup, settings)
        chains = ChainList(document.chains, document.waiting, setup)
        chains.enqueue(added.items)
        chains.receive(
            catch_up(list(chains), list(chains.waiting), setup, self.progress, self.batching)
        )
        rows = chains.for_export(row for each in chains for row in each.rows)
        if stale := next((row for row in rows if row.status is Status.OUT_OF_DATE), None):
            problem = f"Some rows are out of date: {stale.source.label} has changed or gone."
            if self.exports:
                raise InputError(f"{problem} Only the table has a column in which to say so.")
            self.note(problem)
        return rows, setup.settings


def _overridden(saved: Setup, settings: ClassifySettings) -> Setup:
    """A project's setup, with whatever these settings ask for. The model is chosen as a whole."""
    whole = settings.whole or saved.settings.whole
    if settings.model or settings.language_model:
        return Setup.of(replace(settings, whole=whole))
    return replace(saved, settings=replace(saved.settings, whole=whole))


def _unless_all_failed(rows: Iterator[DomainRow]) -> Iterator[DomainRow]:
    """Read as far as the first success, so that a run that does nothing writes nothing."""
    failures: list[DomainRow] = []
    for row in rows:
        if row.status is not Status.FAILED:
            return chain(failures, [row], rows)
        failures.append(row)
    if not failures:
        raise InputError("There is nothing to classify.")
    others = f" Nor could {len(failures) - 1:,} more be read." if len(failures) > 1 else ""
    raise GapFillError(failures[0].reason + others)
