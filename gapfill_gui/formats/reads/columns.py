"""The columns of a table of reads, and what a row of them says."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from gapfill_gui.formats.reads import tools
from gapfill_gui.formats.reads.direction import run_forwards
from gapfill_gui.formats.reads.scores import (
    ScoreColumn,
    ScoreScale,
    numbers,
    scale_of,
    score_columns,
)
from gapfill_gui.formats.reads.spelling import Peptide, looks_like_read, parse_peptide
from gapfill_gui.formats.tables import Row, cell_of, heading_key
from gapfill_gui.sequences.reads import Read

# What tools call the column of reads, by `heading_key`, the most telling first.
READ_HEADINGS = (
    "optglobalcvms1003169proformapeptidoformsequence", "denovopeptide", "denovosequence",
    "dnsequence", "powernovopeptides", "predictedsequence", "finalprediction", "predictions",
    "preds", "diffusionpredictions", "prediction", "denovo", "peptide", "modifiedsequence",
    "peptidesequence", "peptidoform", "sequence", "annotatedsequence", "strippedsequence",
    "peptides", "sequences",
)  # fmt: skip
EMPTY_CELLS = {"", "-", "null", "nan", "NaN", "NA", "N/A", "#N/A", "None", "[]"}
# What tools call the column that names a spectrum, those that say where it is from, and that of
# its precursor. Several peptides may share a scan, each with a precursor of its own.
_SCAN_HEADINGS = (
    "spectraref", "spectrumid", "scan", "scannumber", "scannum", "scans", "scannr", "scanid",
    "spectrumname", "spectrum", "specid",
)  # fmt: skip
_ORIGIN_HEADINGS = (
    "sourcefile", "fraction", "experimentname", "rawfile", "filename", "file", "spectrumfile",
    "run", "sample", "enzyme", "feature", "featureid",
)  # fmt: skip
_PRECURSOR_HEADINGS = ("mz", "precursormz", "expmasstocharge", "mzdata", "expmz", "observedmz")
# The scores by which tools rank a spectrum's candidates.
_RANKING_HEADINGS = (
    "deepnovoscore", "denovoscore", "alc", "searchenginescore1", "logprobs", "logprobabilities",
    "score", "confidence",
)  # fmt: skip
# In mzTab, the first cell of the heading of the matches, and of each row under it.
_MZTAB_HEADING, _MZTAB_ROW = "PSH", "PSM"
_MZTAB_MODIFICATION = re.compile(r"(\d+)-[^,;]*?(?:(UNIMOD:\d+)|CHEMMOD:([+-][\d.]+))")
_ROWS_FOR_DIRECTION = 5000  # by hand
_SAMPLE_ROWS = 20  # by hand


class ReadColumns:
    """The columns under one row of `headings`, of which `read_column` (from 0) has the reads.

    `head` has the file's first lines, in which a tool may state its version.
    """

    def __init__(self, headings: Row, read_column: int, head: Sequence[str]) -> None:
        self._headings = [heading.strip() for heading in headings]
        self._keys = keys = [heading_key(heading) for heading in headings]
        self._read = read_column
        self.tool = tools.tool_of(keys)
        self._is_backwards = tools.scores_backwards(self.tool, keys, head)
        self._is_mztab = headings[0] == _MZTAB_HEADING
        # mzTab's own column of sequences is plain, with the modifications in another.
        apart = {"psh", "modifications"} <= set(keys) and keys[read_column] == "sequence"
        self._modifications = keys.index("modifications") if apart else None

    def reads(self, rows: Callable[[], Iterable[Row]], notes: list[str]) -> Iterator[Read | None]:
        """A read for each spectrum that has one; None where it cannot be read.

        `rows` is called for each pass over the table. What was left out is appended to `notes`.
        """
        runners_up = self._runners_up(self._filled(rows()), notes)
        scores = self._scores(rows, notes)
        if self._is_backwards is None:
            first = islice(self._filled(rows()), _ROWS_FOR_DIRECTION)
            peptides = ((row, peptide) for row in first if (peptide := self._parse(row)))
            scored = {each[0]: self._confidence(row, each, scores) for row, each in peptides}
            self._is_backwards = not run_forwards(scored)
        misses_precursor = tools.precursor_check(self.tool, self._keys)
        missed = 0
        unread = Counter[int]()
        for number, row in enumerate(self._filled(rows(), unread)):
            if number in runners_up:
                continue
            if not (peptide := self._parse(row)):
                yield None
            elif misses_precursor(row):
                missed += 1
            else:
                yield Read(peptide[0], self._confidence(row, peptide, scores), peptide[1])
        if missed:
            notes.append(
                f"left out the reads that miss the mass of their precursor ({missed:,}): some of "
                "their residues must be wrong."
            )
        for column, count in unread.most_common(1):
            notes.append(
                f'only the column "{self._headings[self._read]}" was read. Where it is blank, '
                f'"{self._headings[column]}" has peptides ({count:,}).'
            )

    def _filled(self, rows: Iterable[Row], unread: Counter[int] | None = None) -> Iterator[Row]:
        """The rows with a read. `unread` counts, by column, the peptides in the other rows."""
        # Files joined end to end repeat their heading.
        blank = {*EMPTY_CELLS, self._headings[self._read]}
        others = [n for n, key in enumerate(self._keys) if re.search("seq|pept|pred|novo", key)]
        for row in rows:
            if self._is_mztab and cell_of(row, 0) != _MZTAB_ROW:
                continue
            if (text := cell_of(row, self._read).strip()) not in blank:
                yield row
            elif unread is not None and text in EMPTY_CELLS:
                unread.update(n for n in others if looks_like_read(cell_of(row, n)))

    def _columns(self, wanted: Sequence[str]) -> list[int]:
        return [self._keys.index(key) for key in wanted if key in self._keys]

    def _runners_up(self, rows: Iterable[Row], notes: list[str]) -> set[int]:
        """The numbers of rows that are other guesses at a spectrum, not more evidence.

        Without a precursor to tell them apart, equal scan numbers count only in adjacent rows:
        further down they may be another run's.
        """
        if not (scan := self._columns(_SCAN_HEADINGS)[:1]):
            return set()
        precursor = self._columns(_PRECURSOR_HEADINGS)[:1]
        identity = itemgetter(*scan, *precursor, *self._columns(_ORIGIN_HEADINGS))
        ranking = self._columns(_RANKING_HEADINGS)[:1]
        best: dict[int, tuple[int, str]] = {}
        runners_up = set()
        for number, row in enumerate(rows):
            cells = [*row, *[""] * (len(self._keys) - len(row))]
            if cells[scan[0]].strip() in EMPTY_CELLS:
                continue
            spectrum, score = hash(identity(cells)), cells[ranking[0]] if ranking else ""
            if not (rival := best.get(spectrum)):
                if not precursor:
                    best.clear()
            elif numbers(score) > numbers(rival[1]):
                runners_up.add(rival[0])
            else:
                runners_up.add(number)
                continue
            best[spectrum] = number, score
        if runners_up:
            notes.append(
                f"took the best read of each spectrum, and left out the rest ({len(runners_up):,})."
            )
        return runners_up

    def _scores(self, rows: Callable[[], Iterable[Row]], notes: list[str]) -> list[ScoreColumn]:
        """The columns of confidence, each with its scale."""
        first = zip(range(_SAMPLE_ROWS), self._filled(rows()), strict=False)
        sample = [(row, len(peptide[0])) for _, row in first if (peptide := self._parse(row))]
        found, unscaled = [], []
        for column in score_columns(self._keys, sample):
            is_novor_score = self.tool == tools.NOVOR and not column.of_each_residue
            scale = ScoreScale.PERCENT if is_novor_score else scale_of(column, self._filled(rows()))
            if scale:
                found.append(replace(column, scale=scale))
                if not column.of_each_residue:
                    break
            else:
                unscaled.append(self._headings[column.index])
        if unscaled and not found:
            notes.append(f'"{unscaled[0]}" is neither a fraction nor a percentage, so is not used.')
        return found

    def _parse(self, row: Row) -> Peptide | None:
        text = row[self._read].strip()
        if self._modifications is not None and text.isalpha():
            listed = cell_of(row, self._modifications)
            places = [(int(at), a or b) for at, a, b in _MZTAB_MODIFICATION.findall(listed)]
            for at, spelling in sorted(places, reverse=True):
                text = f"{text[:at]}[{spelling}]{text[at:]}"
        return parse_peptide(text)

    def _confidence(
        self, row: Row, peptide: Peptide, scores: Sequence[ScoreColumn]
    ) -> tuple[float, ...]:
        """A probability for each residue, from the first column that has one for this read."""
        residues, modifications = peptide
        length = len(residues)
        for column in scores:
            if column.scored is not None and parse_peptide(cell_of(row, column.scored)) != peptide:
                continue
            values = column.probabilities(row, length)
            if len(values) > length:
                # A leading modification is scored as a residue is.
                tokens = length + sum(placed.terminus == "N" for placed in modifications)
                if len(values) == tokens + 1 and self.tool == tools.INSTANOVO:
                    # Until 1.2 its beam search wrote them as decoded, and then the stop's.
                    return tuple(values[length - 1 :: -1])
                if len(values) > tokens + 1:  # They are another read's.
                    continue
            if self._is_backwards:
                values.reverse()
            if len(values) >= length:
                return tuple(values[-length:])
            # One score stands for the whole read; DeepNovo omits the last residue.
            if values and len(values) in (1, length - 1):
                return (*values, *[values[-1]] * (length - len(values)))
        return ()
