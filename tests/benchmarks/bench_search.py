"""Indexing and searching Swiss-Prot, beside the peers that are installed.

GAPFILL_SWISSPROT names the file that `make_swissprot` writes. `--full` adds phmmer, DIAMOND and
MMseqs2 to blastp, and tries the database three times over.
"""

import os
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.homologs.database import open_database
from gapfill_gui.homologs.ncbi import query_text
from gapfill_gui.homologs.search import homologs_in, search
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call, measure_command, report
from tests.benchmarks.scoring import scratch_folder

CASES = "carbonic_anhydrase", "globin", "rfah", "sod_cuzn", "triosephosphate_isomerase"
SCAFFOLDS_A_CASE = 2
# By program: the commands that index into `PROGRAM*`, and the one that searches into `hits.txt`.
PEERS = {
    "blastp": (
        ["makeblastdb -in db.fasta -dbtype prot -out blastp"],
        "blastp -db blastp -query q.fasta -evalue 1e-3 -max_target_seqs 1000 -max_hsps 1 "
        "-outfmt 6 -out hits.txt",
    ),
    "phmmer": ([], "phmmer --cpu 0 -E 1e-3 --noali --tblout hits.txt q.fasta db.fasta"),
    "diamond": (
        ["diamond makedb --in db.fasta -d diamond -p 1"],
        "diamond blastp -d diamond -q q.fasta --sensitive -k 1000 -p 1 -o hits.txt",
    ),
    "mmseqs": (
        ["mmseqs createdb db.fasta mmseqs", "mmseqs createindex mmseqs scratch --threads 1"],
        "mmseqs easy-search q.fasta mmseqs hits.txt scratch --max-seqs 1000 --db-load-mode 2 "
        "--threads 1",
    ),
}
INDEX = (
    "import pathlib, sys; from gapfill_gui.homologs.database import open_database; "
    "open_database(pathlib.Path(sys.argv[1]))"
)


def report_size(name, folder, pattern):
    size = sum(path.stat().st_size for path in folder.glob(pattern) if not path.is_symlink())
    print(f"{name}: {size / 1e9:.2f} GB on disk")


def run_peer(program, folder, ours):
    """Time it, and return the cells of its table of hits."""
    indexing, searching = PEERS[program]
    options = {"cwd": folder, "stderr": subprocess.DEVNULL}
    for line in indexing:
        report(" ".join(line.split()[:2]), measure_command(line.split(), **options))
    report_size(program, folder, f"{program}*")
    cost = measure_command(searching.split(), **options)
    report(program, cost)
    report("  GapFill, with alignments", ours, cost)
    lines = (folder / "hits.txt").read_text().splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def compare(folder, ours):
    """Time each peer, and count the hits of `blastp` that each program has."""
    programs = filter(shutil.which, PEERS if "--full" in sys.argv else ["blastp"])
    tables = {program: run_peer(program, folder, ours) for program in programs}
    pairs = {
        program: {(row[2], row[0]) if program == "phmmer" else (row[0], row[1]) for row in rows}
        for program, rows in tables.items()
    }
    numbered = enumerate(ours.result, 1)
    pairs["GapFill"] = {(f"query{n}", hit.record.name) for n, hits in numbered for hit in hits}
    for least in (50, 0) if "blastp" in tables else ():
        wanted = {(row[0], row[1]) for row in tables["blastp"] if float(row[2]) >= least}
        counts = ", ".join(f"{name} {len(found & wanted)}" for name, found in pairs.items())
        print(f"Of blastp's hits at {least}% identity or more: {counts}")


def write_thrice(path):
    thrice = path.with_name("thrice.fasta")
    with thrice.open("wb") as stream:
        for _ in range(3):
            with path.open("rb") as once:
                shutil.copyfileobj(once, stream)
    return thrice


def time_searches(path, scaffolds):
    """Report the costs for one database. Returns that of searching with alignments."""
    database = open_database(path)
    found = measure_call(lambda: [homologs_in(database, each) for each in scaffolds], repeats=3)
    report(f"Homologs of {len(scaffolds)} scaffolds in {path.name}", found)
    aligned = measure_call(lambda: [search(database, each) for each in scaffolds], repeats=3)
    report("The same, with alignments", aligned)
    # The process's own peak would count the index's mapped pages, which the system can take back.
    tracemalloc.start()
    for scaffold in scaffolds:
        search(database, scaffold)
    print(f"A search allocates up to {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
    tracemalloc.stop()
    return aligned


def main():
    if not (named := os.environ.get("GAPFILL_SWISSPROT")):
        print("Skipped: GAPFILL_SWISSPROT is not set.")
        return
    files = (data_folder() / "gaps/cases" / case / "mass.fasta" for case in CASES)
    scaffolds = [each for file in files for each in read_scaffolds(file).items[:SCAFFOLDS_A_CASE]]
    with scratch_folder() as folder:
        os.environ["GAPFILL_CACHE"] = str(folder)
        (folder / "db.fasta").symlink_to(Path(named).resolve())
        (folder / "q.fasta").write_text(query_text(scaffolds))
        once = folder / "db.fasta"
        paths = [once, write_thrice(once)] if "--full" in sys.argv else [once]
        # A child's peak memory is no less than its parent's, so index before this process grows.
        for path in paths:
            report(f"Indexing {path.name}", measure_command([sys.executable, "-c", INDEX, path]))
            report_size("GapFill's indexes so far", folder, "**/*.index")
        ours, *_ = [time_searches(path, scaffolds) for path in paths]
        compare(folder, ours)


if __name__ == "__main__":
    main()
