"""Training data for the k-mer method: sequences or structures, matched with their labels."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile

from gapfill_gui.cath import names as cath_names
from gapfill_gui.cath.kmers.data import MAX_DOMAINS, Labelled, Text
from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.formats.cath_folder import read_chains
from gapfill_gui.formats.cath_labels import CATH_DOMAIN, Label, read_labels
from gapfill_gui.formats.kinds import without_suffix
from gapfill_gui.formats.structures.files import parse_structure
from gapfill_gui.formats.structures.sources import SourceFile, SourceReader
from gapfill_gui.jobs.classify.inputs import Item, Refusal, Sequences, list_inputs
from gapfill_gui.structures.types import Chain, Coordinates, Domain

# In a folder of CATH tables. A domain that both hold is taken from the first.
_CATH_TABLES = ("structures.tsv.gz", "sequences.tsv.gz")
_LABELS_BETWEEN_REPORTS = 256


@dataclass(frozen=True)
class TrainingData:
    """Labelled domains, notes on what was left out, and the `paths` of the files read.

    `splits` has the values of the label tables' `split` column, if they have one.
    """

    domains: tuple[Labelled, ...]
    notes: tuple[str, ...]
    splits: tuple[str, ...]
    paths: tuple[Path, ...]


class Unpaired(InputError):
    """There are only labels, or only what they would label. Adding files will help."""


def load_training_data(
    paths: Sequence[str | Path],
    split: str = "",
    with_blocks: bool = True,
    progress: Progress = UNWATCHED,
) -> TrainingData:
    """The domains in label tables, sequence files, structures and folders, in any order."""
    tables: dict[Path, list[Label]] = {}
    others = []
    for path in _with_cath_tables(paths):
        progress.report(0, 0, f"Reading {path.name}")
        if path.is_dir() or (given := read_labels(path, cath_names.name)) is None:
            others.append(path)
        else:
            tables[path] = given
    inputs = list_inputs(others, progress) if others else None
    if inputs and (refusal := _only_refusal(inputs.items)):
        raise InputError(refusal)
    if not tables:
        raise Unpaired(
            "Add the labels: a table with a name and a CATH code in each row, "
            "or CATH's domain list."
        )
    splits = sorted({label.split for labels in tables.values() for label in labels} - {""})
    if split and split not in splits:
        raise InputError(
            f'No label is in the split "{split}". There is: {", ".join(splits) or "none"}.'
        )
    pairing = _Pairing(with_blocks)
    waiting: list[Label] = []
    for path, labels in tables.items():
        wanted = [label for label in labels if split in ("", label.split)]
        waiting += [label for label in wanted if not label.sequence]
        pairing.add_table(path, [label for label in wanted if label.sequence], progress)
    if inputs:
        pairing.notes += inputs.notes
        pairing.add_files(inputs.items, waiting, progress)
    elif waiting and not pairing.domains:
        raise Unpaired("Add the sequences or structures that these labels name.")
    backbones = [path.with_name("structures.npz") for path in tables if path.name in _CATH_TABLES]
    read = (*tables, *backbones, *(inputs.paths if inputs else ()))
    return TrainingData(
        tuple(pairing.domains.values()), pairing.finish(waiting), tuple(splits), read
    )


def _with_cath_tables(paths: Sequence[str | Path]) -> Iterator[Path]:
    """The paths, with a folder of CATH tables replaced by those tables."""
    for path in dict.fromkeys(map(Path, paths)):
        yield from [path / name for name in _CATH_TABLES if (path / name).is_file()] or [path]


def _only_refusal(items: Sequence[Item]) -> str:
    """Why a whole file could not be read; it may have been meant as the labels."""
    return next((i.reason for i in items if isinstance(i, Refusal) and i.record is None), "")


def _backbones(folder: Path) -> dict[str, Coordinates | None]:
    try:
        return {chain.name: chain.backbone for _, chain in read_chains(folder, "structures")}
    except (BadZipFile, KeyError, OSError, ValueError) as error:
        raise InputError(f"{folder / 'structures.npz'} is missing or damaged.") from error


def _stem(name: str) -> str:
    return without_suffix(PureWindowsPath(name).name)


def _cut(chain: Chain, ranges: Sequence[tuple[str, str]]) -> Chain:
    places = {chain.number(i): i for i in range(len(chain))}
    try:
        spans = sorted((places[first], places[last] + 1) for first, last in ranges)
    except KeyError as error:
        raise InputError(f"it has no residue {error.args[0]}") from error
    return chain.part(Domain(tuple(spans)))


class _Pairing:
    """Collects one domain for each label, and counts what it has to leave out."""

    def __init__(self, with_blocks: bool) -> None:
        self.domains: dict[tuple, Labelled] = {}
        self.notes: list[str] = []
        self._with_blocks = with_blocks
        self._left_out: dict[str, list[str]] = defaultdict(list)

    @staticmethod
    def _key(label: Label) -> tuple:
        return label.id or label.sequence, label.chain, label.ranges

    def _add(self, label: Label, chain: Chain) -> None:
        known = self.domains.get(self._key(label))
        new = Labelled(Text.of(chain, self._with_blocks), label.cath)
        if known and known.architecture != new.architecture:
            self._left_out["second labels that contradict the first"].append(label.id)
        elif not known or (new.text.blocks and not known.text.blocks):
            self.domains[self._key(label)] = new
        if len(self.domains) > MAX_DOMAINS:
            raise LimitError("The training set", MAX_DOMAINS, "domains")

    def add_table(self, path: Path, labels: Sequence[Label], progress: Progress) -> None:
        """Rows with their own sequence. A CATH folder keeps their backbones beside the table."""
        backbones = {}
        if self._with_blocks and path.name == _CATH_TABLES[0]:
            backbones = _backbones(path.parent)
        for done, label in enumerate(labels):
            if not done % _LABELS_BETWEEN_REPORTS:
                progress.report(done, len(labels), f"Reading {path.name}")
            residues = "".join(label.sequence.split()).upper().rstrip("*")
            if residues.isascii() and residues.isalpha():
                self._add(label, Chain(label.id, residues, backbones.get(label.id)))
            else:
                self._left_out["rows whose sequence is not plain letters"].append(label.id)

    def add_files(self, items: Sequence[Item], labels: list[Label], progress: Progress) -> None:
        """The sequences and chains that `labels` name."""
        # Each name's labels, and whether the name is that of a whole chain, to be cut.
        by_name: dict[str, list[tuple[Label, bool]]] = defaultdict(list)
        for label in labels:
            is_cath = re.fullmatch(CATH_DOMAIN, label.id)
            suffix = f":{label.chain}" if label.chain else ""
            for name in {label.id + suffix, _stem(label.id) + suffix}:
                by_name[name].append((label, not is_cath))
            # A CATH domain can be cut from its chain if it is all of it, or has boundaries.
            if is_cath and (label.ranges or label.id.endswith("00")):
                by_name[label.id[:5]].append((label, True))
        for names, chain in self._chains(items, progress):
            matches = next((by_name[name] for name in names if name in by_name), [])
            if not matches:
                self._left_out["sequences or chains without a label"].append(names[0])
            for label, is_whole_chain in matches:
                try:
                    cut = is_whole_chain and label.ranges
                    self._add(label, _cut(chain, label.ranges) if cut else chain)
                except LimitError:
                    raise
                except InputError as error:
                    self._left_out["ranges outside their chain"].append(f"{label.id}: {error}")

    def _chains(
        self, items: Sequence[Item], progress: Progress
    ) -> Iterator[tuple[list[str], Chain]]:
        """Each chain, after the names that a label might give it."""
        with SourceReader() as reader:
            for done, item in enumerate(items):
                progress.report(done, len(items), "Reading the training data")
                if isinstance(item, Sequences):
                    for name, residues in item.records:
                        # As in "cath|4_3_0|1oaiA00/561-619" and "sp|P0CG48|UBC_HUMAN".
                        parts = reversed(name.partition("/")[0].split("|"))
                        in_file = f"{_stem(item.source.name)}:{name}"
                        yield [name, in_file, *parts], Chain(name, residues)
                elif isinstance(item, SourceFile):
                    yield from self._structure_chains(item, reader)

    def _structure_chains(
        self, source: SourceFile, reader: SourceReader
    ) -> Iterator[tuple[list[str], Chain]]:
        try:
            chains = parse_structure(reader.read(source), source.name).chains
        except InputError as error:
            self._left_out["files that cannot be read"].append(str(error).rstrip("."))
            return
        stem = _stem(source.name)
        stems = (stem, stem.lower(), stem.upper(), stem.removeprefix("pdb"))
        for chain in chains:
            names = [f"{s}{mark}{chain.name}" for s in stems for mark in (":", "", "_", ".")]
            if len(chains) == 1:
                names += stems
            yield names, chain

    def finish(self, waiting: Sequence[Label]) -> tuple[str, ...]:
        """The notes for the user. Raises if no label found its domain."""
        for label in waiting:
            if self._key(label) not in self.domains:
                self._left_out["labels that name nothing given"].append(label.id)
        notes = [
            f"Left out: {what} ({len(cases):,}, such as {cases[0]})."
            for what, cases in self._left_out.items()
        ]
        if not self.domains:
            raise InputError(" ".join(["No label matches a sequence or structure.", *notes]))
        return (*self.notes, *notes)
