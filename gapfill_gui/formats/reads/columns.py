"""The columns of a table of reads: which tool wrote them, and what a row of them says."""

import re
from collections.abc import Iterable, Iterator

from gapfill_gui.formats.reads.scores import score_columns
from gapfill_gui.formats.reads.spelling import Peptide, parse_peptide
from gapfill_gui.formats.tables import Row, heading_key
from gapfill_gui.sequences.reads import Read

# What tools call the column of reads, by `heading_key`, the most telling first.
READ_HEADINGS = (
    "optglobalcvms1003169proformapeptidoformsequence", "denovopeptide", "powernovopeptides",
    "predictedsequence", "finalprediction", "predictions", "preds", "denovo", "peptide",
    "modifiedsequence", "peptidesequence", "peptidoform", "sequence", "annotatedsequence",
    "strippedsequence", "peptides", "sequences",
)  # fmt: skip
# A heading that gives a tool away; the first found counts.
_TOOLS = {
    "localconfidence": "PEAKS",
    "alc": "PEAKS",
    "optmsrun1aascores": "Casanovo",
    "optglobalaascores": "Casanovo",
    "powernovopeptides": "PowerNovo",
    "predictedsequence": "DeepNovo",
    "positionalscore": "PepNet",
    "logprobs": "InstaNovo",
    "aascore": "Novor",
    "errorppm": "Novor",
    "psmid": "mzTab",
}
_EMPTY = {"", "-", "null", "nan", "NaN", "NA", "N/A", "#N/A", "None"}
# In mzTab, the first cell of the heading of the matches, and of each row under it.
_MZTAB_HEADING, _MZTAB_ROW = "PSH", "PSM"
_MZTAB_MODIFICATION = re.compile(r"(\d+)-[^,;]*?(?:(UNIMOD:\d+)|CHEMMOD:([+-][\d.]+))")


class ReadColumns:
    """The columns under one row of `headings`, of which `read_column` (from 0) has the reads."""

    def __init__(self, headings: Row, read_column: int) -> None:
        keys = [heading_key(heading) for heading in headings]
        self.tool = next((tool for key, tool in _TOOLS.items() if key in keys), "")
        self._read, self._heading = read_column, headings[read_column].strip()
        self._scores = score_columns(keys)
        self._is_mztab = headings[0] == _MZTAB_HEADING
        # mzTab's own column of sequences is plain, with the modifications in another.
        apart = {"psh", "modifications"} <= set(keys) and keys[read_column] == "sequence"
        self._modifications = keys.index("modifications") if apart else None
        self._spectrum = keys.index("spectraref") if "spectraref" in keys else None

    def reads(self, rows: Iterable[Row]) -> Iterator[Read | None]:
        """A read for each row that has one; None where it cannot be read."""
        if self._is_mztab:
            rows = (row for row in rows if _cell(row, 0) == _MZTAB_ROW)
        if self._spectrum is not None:
            rows = _best_of_each_spectrum(rows, self._spectrum)
        for row in rows:
            text = _cell(row, self._read).strip()
            # Files joined end to end repeat their heading.
            if text in _EMPTY or text == self._heading:
                continue
            if peptide := self._parse(text, row):
                residues, modifications = peptide
                yield Read(residues, self._confidence(row, len(residues)), modifications)
            else:
                yield None

    def _parse(self, text: str, row: Row) -> Peptide | None:
        if self._modifications is not None and text.isalpha():
            listed = _cell(row, self._modifications)
            places = [(int(at), a or b) for at, a, b in _MZTAB_MODIFICATION.findall(listed)]
            for at, spelling in sorted(places, reverse=True):
                text = f"{text[:at]}[{spelling}]{text[at:]}"
        return parse_peptide(text)

    def _confidence(self, row: Row, length: int) -> tuple[float, ...]:
        """A probability for each residue, from the first column that has any."""
        for scores in self._scores:
            values = scores.probabilities(row, length)
            if len(values) >= length:  # Casanovo also scores a leading modification.
                return tuple(values[-length:])
            if values:  # One score stands for the whole read; DeepNovo omits the last residue.
                return (*values, *[values[-1]] * (length - len(values)))
        return ()


def _cell(row: Row, column: int) -> str:
    """A cell's text. Spreadsheets leave out the empty cells at the end of a row."""
    return row[column] if column < len(row) else ""


def _best_of_each_spectrum(rows: Iterable[Row], column: int) -> Iterator[Row]:
    """The first row of each spectrum: runners-up are other guesses at it, not more evidence."""
    previous = None
    for row in rows:
        spectrum = _cell(row, column)
        if spectrum != previous or spectrum in _EMPTY:
            yield row
        previous = spectrum
