"""What the scorers share: running the command line, and the figures of a set of answers."""

import argparse
import csv
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gapfill_gui.common.metrics import calibration_error
from gapfill_gui.evaluation.trials import SURE
from gapfill_gui.formats.sequences.writing import FastaEntry, fasta_text
from gapfill_gui.homologs.alignment import align
from gapfill_gui.sequences.residues import encode
from gapfill_gui.sequences.types import Record
from tests.benchmarks.measure import GAPFILL

Row = dict[str, str]
Figures = dict[str, float]

# Set by hand, as in the test cases: a homolog more identical than this gives the answer away.
NEAR_COPY = 0.97


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def read_rows(path: Path) -> list[Row]:
    """A .csv or .tsv table, all as text."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t" if path.suffix == ".tsv" else ","))


def write_records(path: Path, records: Iterable[Record]) -> Path:
    path.write_text(fasta_text(FastaEntry(record.name, record.residues) for record in records))
    return path


@dataclass(frozen=True)
class Product:
    """The command line that is scored, and the options added to each of its runs."""

    command: Sequence[str] = tuple(GAPFILL)
    options: Sequence[str] = ()

    def run(self, *arguments) -> list[Row]:
        """The rows of the table that a job writes."""
        with scratch_folder() as folder:
            table = folder / "table.csv"
            words = [*self.command, *arguments, "--output", table, *self.options]
            subprocess.run(list(map(str, words)), check=True)
            return read_rows(table)


def parser_for(description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


def parse_with_product(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Product]:
    """A scorer's own arguments, and the product with the options that follow `--`."""
    parser.add_argument("--command", type=shlex.split, default=GAPFILL, help="score this gapfill")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:end])
    return arguments, Product(arguments.command, sys.argv[end + 1 :])


def mean(values: Sequence[float]) -> float:
    """NaN for no values, which meets no floor."""
    return float(np.mean(values)) if len(values) else np.nan


def answer_figures(answers: Sequence[tuple[bool, float | None]]) -> Figures:
    """Accuracy and calibration, from whether each answer is right and its stated probability.

    An answer without a probability counts towards accuracy, and is never sure.
    """
    right, stated = np.array(answers, float).reshape(-1, 2).T
    given, sure = ~np.isnan(stated), stated >= SURE
    return {
        "n": len(right),
        "accuracy": mean(right),
        "stated": mean(stated[given]),
        "ece": calibration_error(stated[given], right[given]) if given.any() else np.nan,
        "sure": int(sure.sum()),
        "sure_share": mean(sure),
        "sure_right": mean(right[sure]),
    }


def show(label: str, figures: Figures) -> None:
    cells = (
        f"{name}={value:{'d' if isinstance(value, int) else '.3f'}}"
        for name, value in figures.items()
    )
    print(f"{label:34}", *cells, flush=True)


def identities(residues: str, others: Sequence[Record]) -> dict[Record, float]:
    """Each record's identity over its local alignment with `residues`, where one beats chance."""
    query = encode(residues)
    aligned = align(query, others)
    same = ((aligned.columns() == query) & aligned.inside).sum(axis=1)
    return dict(zip(aligned.records, same / aligned.inside.sum(axis=1), strict=True))


def no_nearer_than(limit: float, residues: str, homologs: Sequence[Record]) -> list[Record]:
    """The homologs that are at most `limit` identical to `residues`."""
    identity = identities(residues, homologs)
    return [homolog for homolog in homologs if identity.get(homolog, 0) <= limit]
