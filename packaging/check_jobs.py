"""Run every job, training and a parallel batch with an installed `gapfill`, away from the checkout.

Usage: python packaging/check_jobs.py PATH/TO/gapfill
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILL = "fill haemoglobin_beta.fasta --homologs globins.fasta"
TRAIN = (
    "train --homologs globins.fasta --models all --features all --protocols random --windows 300"
    " --trees 3 --boosting-rounds 2 --epochs 2 --logistic-steps 5 --jobs 2"
)
# From the third CDR of each chain.
USTEKINUMAB_LOOPS = ("PGQGYFDF", "QQYN")


def require(condition, what):
    if not condition:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def has_true_fills(rows):
    """The two mass gaps of the haemoglobin example, whose answers leave little doubt."""
    first = {int(row["gap"]): row["sequence"] for row in rows if int(row["rank"]) == 1}
    return (first.get(2), first.get(4)) == ("FGDLSTPD", "CVLAHHF")


def has_true_architectures(rows):
    """A nanobody and urokinase, two of the example structures."""
    named = (row for row in rows if row["architecture"])
    found = {(Path(row["file"]).name[:4], row["chain"], row["architecture"][:4]) for row in named}
    return {("7CFN", "N", "2.60"), ("4ZHL", "U", "2.40")} <= found


class Installation:
    """A `gapfill` command, run in a scratch folder that holds the examples."""

    def __init__(self, command, folder, environment=None):
        self._command, self._folder, self._environment = command, folder, environment
        shutil.copytree(ROOT / "resources" / "examples", folder, dirs_exist_ok=True)

    def run(self, words):
        command = [self._command, *words.split()]
        subprocess.run(command, cwd=self._folder, env=self._environment, check=True, timeout=600)

    def table(self, words):
        self.run(f"{words} --output table.csv")
        return read_table(self._folder / "table.csv")

    def check_both_jobs(self):
        require(has_true_fills(self.table(FILL)), "fills the example's gaps")
        domains = self.table("classify structures --jobs 1")
        require(has_true_architectures(domains), "classifies the example structures")
        return domains

    def check_everything(self):
        domains = self.check_both_jobs()
        in_parallel = self.table("classify structures --jobs 2")
        require(in_parallel == domains, "a parallel batch equals the serial one")
        globin = self.table("classify globins.fasta --whole")[0]
        require(globin["architecture"].startswith("1.10 "), "classifies sequences")
        residues = self.table("assemble simulated_antibody_reads.csv")
        chains = "".join(row["residue"] for row in residues)
        require(all(loop in chains for loop in USTEKINUMAB_LOOPS), "assembles the example's reads")
        hits = self.table("search haemoglobin_beta.fasta --database globins.fasta")
        require(hits[0]["hit"].startswith("HBB_"), "searches a database")
        models = self.table(f"{TRAIN} --save globins.gapfill-model")
        require(len(models) > 8 and all(row["random_accuracy"] for row in models), "trains models")
        fills = self.table(f"{FILL} --method ensemble --model globins.gapfill-model")
        require(any(row["sequence"] for row in fills), "fills with the trained model")
        self.run(f"{FILL} --output fills.xlsx")
        with zipfile.ZipFile(self._folder / "fills.xlsx") as book:
            require(b"FGDLSTPD" in book.read("xl/worksheets/sheet1.xml"), "exports XLSX")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        Installation(Path(sys.argv[1]).resolve(), Path(scratch)).check_everything()
