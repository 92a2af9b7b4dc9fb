"""Indexing and searching Swiss-Prot, beside the peers that are installed.

GAPFILL_SWISSPROT names the file that `make_swissprot` writes. `--full` adds MMseqs2.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.homologs.database import open_database
from gapfill_gui.homologs.ncbi import query_text
from gapfill_gui.homologs.search import search
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call, measure_command, report

CASES = "carbonic_anhydrase", "globin", "rfah", "sod_cuzn", "triosephosphate_isomerase"
SCAFFOLDS_A_CASE = 2


def peer(line, folder):
    return measure_command(line.split(), cwd=folder, stderr=subprocess.DEVNULL)


def report_size(name, folder, pattern):
    size = sum(path.stat().st_size for path in folder.glob(pattern) if not path.is_symlink())
    print(f"{name}: {size / 1e9:.2f} GB on disk")


def blastp(folder, hits, ours):
    report("makeblastdb", peer("makeblastdb -in db.fasta -dbtype prot -out blast", folder))
    line = "blastp -db blast -query q.fasta -evalue 1e-3 -max_target_seqs 1000 -max_hsps 1"
    baseline = peer(f"{line} -outfmt 6 -out blast.tsv", folder)
    report("blastp", baseline)
    report("GapFill", ours, baseline)
    rows = [line.split() for line in (folder / "blast.tsv").read_text().splitlines()]
    names = {f"query{n}": {hit.record.name for hit in each} for n, each in enumerate(hits, 1)}
    for least in (50, 0):
        found = [name in names[query] for query, name, same, *_ in rows if float(same) >= least]
        print(f"Of blastp's hits at {least}% identity or more: {sum(found)} of {len(found)}")


def mmseqs(folder):
    report("mmseqs createdb", peer("mmseqs createdb db.fasta mmseqs", folder))
    report("mmseqs createindex", peer("mmseqs createindex mmseqs scratch --threads 1", folder))
    report_size("MMseqs2", folder, "mmseqs*")
    line = "mmseqs easy-search q.fasta mmseqs out.tsv scratch --max-seqs 1000 --db-load-mode 2"
    report("MMseqs2", peer(f"{line} --threads 1", folder))


def main():
    if not (named := os.environ.get("GAPFILL_SWISSPROT")):
        print("Skipped: GAPFILL_SWISSPROT is not set.")
        return
    files = (data_folder() / "gaps/cases" / case / "mass.fasta" for case in CASES)
    scaffolds = [each for file in files for each in read_scaffolds(file).items[:SCAFFOLDS_A_CASE]]
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["GAPFILL_CACHE"] = Path(name), name
        (folder / "db.fasta").symlink_to(Path(named).resolve())
        (folder / "q.fasta").write_text(query_text(scaffolds))
        built = measure_call(lambda: open_database(folder / "db.fasta"))
        report("Building the index", built)
        report_size("GapFill", folder, "**/*.index")
        ours = measure_call(lambda: [search(built.result, scaffold) for scaffold in scaffolds])
        report(f"Searching for {len(scaffolds)} scaffolds", ours)
        if shutil.which("blastp"):
            blastp(folder, ours.result, ours)
        if shutil.which("mmseqs") and "--full" in sys.argv:
            mmseqs(folder)


if __name__ == "__main__":
    main()
