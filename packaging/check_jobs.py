"""Run every job, training and a parallel batch with an installed `gapfill`, away from the checkout.

Usage: python packaging/check_jobs.py PATH/TO/gapfill
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PureWindowsPath
from xml.sax.saxutils import escape

ROOT = Path(__file__).resolve().parents[1]
FILL = "fill haemoglobin_beta.fasta --homologs globins.fasta"
TRAIN = (
    "train --homologs globins.fasta --models all --features all --protocols random --windows 300"
    " --trees 3 --boosting-rounds 2 --epochs 2 --logistic-steps 5 --jobs 2"
)
EVALUATE = "evaluate --homologs globins.fasta --method default --gaps 4"
OFFICE = "http://schemas.openxmlformats.org"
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
    # This kind of path splits at either slash.
    found = {
        (PureWindowsPath(row["file"]).name[:4], row["chain"], row["architecture"][:4])
        for row in named
    }
    return {("7CFN", "N", "2.60"), ("4ZHL", "U", "2.40")} <= found


def write_word_file(path, lines):
    """The three parts that a .docx file must have."""
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    relation = f"{OFFICE}/officeDocument/2006/relationships/officeDocument"
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in lines)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{OFFICE}/package/2006/relationships">'
        f'<Relationship Id="r1" Type="{relation}" Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<document xmlns="{OFFICE}/wordprocessingml/2006/main">'
        f"<body>{body}</body></document>",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


def write_globin_labels(folder):
    """Alpha chains and the other globins as two invented classes, for k-mers to tell apart."""
    lines = (folder / "globins.fasta").read_text().splitlines()
    names = [line[1:].split()[0] for line in lines if line.startswith(">")]
    rows = (f"{name},{'1.10' if name.startswith('HBA') else '2.60'}.10.1\n" for name in names)
    (folder / "labels.csv").write_text("id,cath\n" + "".join(rows))


class Installation:
    """A `gapfill` command, run in a scratch folder that holds the examples."""

    def __init__(self, command, folder, environment=None):
        self._command, self._folder, self._environment = command, folder, environment
        shutil.copytree(ROOT / "resources" / "examples", folder, dirs_exist_ok=True)

    def run(self, words, check=True, **streams):
        command = [self._command, *words.split()]
        place = {"cwd": self._folder, "env": self._environment}
        return subprocess.run(command, check=check, timeout=1200, **place, **streams)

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
        trials = self.table(EVALUATE)
        require(trials and all(row["right"] for row in trials), "tests itself on hidden residues")
        write_globin_labels(self._folder)
        self.run("kmers globins.fasta labels.csv --save kmers.gapfill-model")
        named = self.table("classify globins.fasta --whole --model kmers.gapfill-model")
        alphas = [row["chain"] for row in named if row["architecture"].startswith("1.10 ")]
        require(alphas and all(name.startswith("HBA") for name in alphas), "trains on k-mers")
        self.check_office_files()

    def check_office_files(self):
        scaffold = (self._folder / "haemoglobin_beta.fasta").read_text("utf-8")
        write_word_file(self._folder / "beta.docx", scaffold.splitlines())
        self.run("fill beta.docx --homologs globins.fasta --output fills.xlsx")
        with zipfile.ZipFile(self._folder / "fills.xlsx") as book:
            require(b"FGDLSTPD" in book.read("xl/worksheets/sheet1.xml"), "reads Word, writes XLSX")
        # That it knows the table for its own shows that it has read it.
        refusal = self.run(f"{FILL} --peptides fills.xlsx", check=False, stderr=subprocess.PIPE)
        require(b"GapFill's own table" in refusal.stderr, "reads XLSX")

    def check_windows_habits(self):
        """Where Windows differs: its shells, code page, pipes and hold on open files."""
        domains = self.table(r"classify structures\*.cif.gz")
        require(has_true_architectures(domains), "expands wildcards")
        notes = self.run("fill β.fasta", check=False, stderr=subprocess.PIPE).stderr
        require("β.fasta".encode() in notes, "writes redirected notes as UTF-8")
        with (self._folder / "table.csv").open():
            refusal = self.run(f"{FILL} --output table.csv", check=False, stderr=subprocess.PIPE)
        require(b"Close it" in refusal.stderr, "asks for an open output to be closed")
        reading, writing = os.pipe()
        os.close(reading)
        ended = self.run(FILL, check=False, stdout=writing, stderr=subprocess.PIPE)
        os.close(writing)
        require(ended.returncode == 0 and b"Error" not in ended.stderr, "bears a closed pipe")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        # A model or an index in the user's cache would spare the program its work.
        variables = os.environ | {"GAPFILL_CACHE": str(Path(scratch, "cache"))}
        installation = Installation(Path(sys.argv[1]).resolve(), Path(scratch), variables)
        installation.check_everything()
        if os.name == "nt":
            installation.check_windows_habits()
