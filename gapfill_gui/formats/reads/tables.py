"""Tables of reads: which column holds what, and on which scale each tool states confidence."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.reads.spelling import Peptide, parse_peptide
from gapfill_gui.sequences.reads import Read

Row = Sequence[str]

# Headers as `header_key` writes them, the most telling first.
PEPTIDE_HEADERS = (
    "optglobalcvms1003169proformapeptidoformsequence", "denovopeptide", "powernovopeptides",
    "predictedsequence", "finalprediction", "predictions", "preds", "denovo", "peptide",
    "modifiedsequence", "peptidesequence", "peptidoform", "sequence", "annotatedsequence",
    "strippedsequence", "peptides", "sequences",
)  # fmt: skip
_RESIDUE_SCORES = {
    "localconfidence": "percent",
    "aascore": "percent",
    "optmsrun1aascores": "fraction",
    "optglobalaascores": "fraction",
    "powernovoaascore": "fraction",
    "positionalscore": "fraction",
    "tokenlogprobs": "log",
    "predictedpositionscore": "log",
}
_PEPTIDE_SCORES = {
    "alc": "percent",
    "denovoscore": "percent",
    "powernovoscore": "fraction",
    "logprobs": "summed log",
    "finallogprobabilities": "summed log",
    "predictedscore": "log",
    "score": "either",
    "confidence": "either",
}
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
_LIST_MARKS = str.maketrans(dict.fromkeys("[](),;%", " "))
_MZTAB_MODIFICATION = re.compile(r"(\d+)-[^,;]*?(?:(UNIMOD:\d+)|CHEMMOD:([+-][\d.]+))")


class UnknownColumnsError(InputError):
    """A table whose peptide column the user must name; `likely` looks most like one."""

    def __init__(self, name: str, columns: Sequence[str], likely: str) -> None:
        super().__init__(name, tuple(columns), likely)
        self.name, self.columns, self.likely = name, tuple(columns), likely

    def __str__(self) -> str:
        return f"Which column of {self.name} holds the peptides? It has: {', '.join(self.columns)}."


def header_key(cell: str) -> str:
    """A header without the case, spaces and marks that editors and R's read.csv change."""
    return re.sub("[^a-z0-9]", "", cell.lower())


@dataclass(frozen=True)
class _Scores:
    column: int
    scale: str

    def of(self, row: Row, length: int) -> list[float]:
        """The cell's numbers from 0 to 1; none if it is empty or off the scale."""
        try:
            numbers = _numbers(row[self.column])
        except (IndexError, ValueError):
            return []
        if not numbers or math.isnan(sum(numbers)):
            return []
        if self.scale.endswith("log"):
            share = length if self.scale == "summed log" else 1
            # No log-probability is positive: a spreadsheet has put its sign elsewhere.
            return [math.exp(-abs(number) / share) for number in numbers]
        if self.scale == "fraction" or (self.scale == "either" and numbers[0] <= 1):
            return numbers
        return [number / 100 for number in numbers] if max(numbers) <= 100 else []


def _numbers(cell: str) -> list[float]:
    """
    >>> _numbers("[-0.5, -1e-05]"), _numbers("99-87"), _numbers("0,5 0,25"), _numbers("97,9")
    ([-0.5, -1e-05], [99.0, 87.0], [0.5, 0.25], [97.9])
    >>> _numbers("−1,5"), _numbers("1.5-"), _numbers("(1.5)")
    ([-1.5], [1.5], [1.5])
    """
    cell = cell.replace("−", "-").rstrip("-")
    if "." not in cell:
        if ", " not in cell and (" " in cell or cell.count(",") == 1):
            cell = cell.replace(",", ".")
        elif cell[:1].isdigit():
            cell = cell.replace("-", " ")
    return list(map(float, cell.translate(_LIST_MARKS).split()))


class ReadColumns:
    """What the columns under one header mean."""

    def __init__(self, header: Row, peptide_column: int) -> None:
        keys = [header_key(cell) for cell in header]
        self.tool = next((tool for key, tool in _TOOLS.items() if key in keys), "")
        self._peptide, self._title = peptide_column, header[peptide_column].strip()
        self._scores = [
            _Scores(keys.index(key), scale)
            for key, scale in (_RESIDUE_SCORES | _PEPTIDE_SCORES).items()
            if key in keys
        ]
        mztab = {"psh", "modifications"} <= set(keys) and keys[peptide_column] == "sequence"
        self._modifications = keys.index("modifications") if mztab else None
        self._spectrum = keys.index("spectraref") if "spectraref" in keys else None

    def reads(self, rows: Iterable[Row]) -> Iterator[Read | None]:
        """A read for each row that has a peptide; None where it cannot be read."""
        for row in self._best_of_each_spectrum(rows):
            text = row[self._peptide].strip() if len(row) > self._peptide else ""
            # Files joined end to end repeat their header.
            if text in _EMPTY or text == self._title:
                continue
            peptide = self._parse(text, row)
            yield peptide and Read(peptide[0], self._confidence(row, len(peptide[0])), peptide[1])

    def _best_of_each_spectrum(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Runners-up are other guesses at the same spectrum, not further witnesses."""
        previous = None
        for row in rows:
            spectrum = self._spectrum is not None and row[self._spectrum : self._spectrum + 1]
            if not spectrum or spectrum != previous or spectrum[0] in _EMPTY:
                yield row
            previous = spectrum

    def _parse(self, text: str, row: Row) -> Peptide | None:
        if self._modifications is not None and text.isalpha():
            listed = "".join(row[self._modifications : self._modifications + 1])
            places = [(int(at), a or b) for at, a, b in _MZTAB_MODIFICATION.findall(listed)]
            for at, spelling in sorted(places, reverse=True):
                text = f"{text[:at]}[{spelling}]{text[at:]}"
        return parse_peptide(text)

    def _confidence(self, row: Row, length: int) -> tuple[float, ...]:
        for scores in self._scores:
            if values := scores.of(row, length):
                # Casanovo also scores a leading modification; DeepNovo omits the last residue.
                return (*values[-length:], *values[-1:] * (length - len(values)))
        return ()
