"""The shipped example entries, and ways to rewrite them as other programs would."""

import gzip
from functools import cache

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.structures.files import parse_structure, read_structure

EXAMPLES = RESOURCES / "examples" / "structures"
CAPSID = EXAMPLES / "1A8O.pdb.gz"
CAPSID_SEQUENCE = "MDIRQGPKEPFRDYVDRFYKTLRAEQASQEVKNWMTETLLVQNANPDCKTILKALGPGATLEEMMTACQG"
UROKINASE = EXAMPLES / "4ZHL.cif.gz"
RECEPTOR_COMPLEX = EXAMPLES / "7CFN.cif.gz"


@cache
def example_chain(path, name):
    return next(chain for chain in read_structure(path).chains if chain.name == name)


def capsid_lines():
    """The protein's atoms alone: chain A, residues 151 to 220."""
    lines = gzip.decompress(CAPSID.read_bytes()).decode().splitlines()
    return [line for line in lines if line.startswith(("ATOM", "HETATM")) and "HOH" not in line]


def put(line, start, text):
    return line[:start].ljust(start) + text + line[start + len(text) :]


def number(line):
    return int(line[22:26])


def moved(lines, shift):
    return [put(line, 30, f"{float(line[30:38]) + shift:8.3f}") for line in lines]


def renumbered(lines, change):
    return [put(line, 22, f"{change(number(line)):4}") for line in lines]


def parse(lines):
    return parse_structure("\n".join([*lines, ""]).encode(), "sample.pdb")
