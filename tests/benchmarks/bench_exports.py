"""Writing a table of 50,000 rows, beside the plain libraries, and what a batch adds to an item."""

import csv
import random
import tempfile
from functools import partial
from pathlib import Path

import openpyxl

from gapfill_gui.common.parallel.batches import Batching, run_batch
from gapfill_gui.common.table_files import write_table
from gapfill_gui.common.tables import Column, Table
from tests.benchmarks.measure import measure_call, report

ROWS = 50_000
COLUMNS = [
    *map(Column, ("file", "chain", "domain", "residues", "architecture")),
    Column("probability", spec=".4f"),
    Column("status"),
]


def plain_csv(rows, path):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)


def plain_xlsx(rows, path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)


def count_results(batching):
    return sum(1 for _ in run_batch(abs, range(ROWS), batching))


def main():
    draw = random.Random(0).random
    rows = [
        (f"models/{n}.cif", "A", 1, f"A:1..{n % 500}", "3.40 3-Layer(aba) Sandwich", draw(), "ok")
        for n in range(ROWS)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, library, plain in [
            ("t.csv", "csv", plain_csv),
            ("t.xlsx", "openpyxl", plain_xlsx),
        ]:
            path = Path(folder, name)
            baseline = measure_call(partial(plain, rows, path))
            report(f"{library}, {ROWS:,} rows, text unguarded", baseline)
            ours = measure_call(partial(write_table, Table(COLUMNS, rows), path))
            report(f"write_table, {path.suffix}", ours, baseline)
        for jobs in (1, 2):
            batching = Batching(jobs, resume_beside=Path(folder, "t.csv"))
            cost = measure_call(partial(count_results, batching))
            report(f"run_batch, {ROWS:,} empty items, --jobs {jobs}", cost)


if __name__ == "__main__":
    main()
