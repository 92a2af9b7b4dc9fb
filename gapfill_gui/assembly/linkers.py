"""What joins two domains of one chain, as in an scFv or an Fc fusion."""

import re
from dataclasses import replace

import numpy as np

from gapfill_gui.assembly.domains import TRACE_SHARE
from gapfill_gui.assembly.family import Family
from gapfill_gui.assembly.placing import WORD, Sample
from gapfill_gui.assembly.search import Draft, Setting, search
from gapfill_gui.common.progress import Progress
from gapfill_gui.sequences.residues import UNKNOWN

# An Fc's draft starts so far into what reads hold of it, so that the linker is never empty.
LEFT_TO_LINKER = 2  # by hand

_LONGEST = 35  # by hand
# Reads seldom span a repeat, so they cannot count its units. These lengths, of (G4S)3, of
# Whitlow's linker and of (G4S)4, are so many times as likely as any other.
_USUAL_LENGTHS = {15: 20.0, 18: 5.0, 20: 12.0}  # by hand
_INDELS = 1e-6  # by hand
# The share of the words across each of its joints that reads must hold.
_LEAST_JOINT_SHARE = 0.6  # by hand
_LEAST_SUPPORT = 0.5  # by hand
# A word of the usual linker that no antibody gene has.
_GLY_SER = re.compile("(?=GGGGSG)")


def linker(sample: Sample, before: str, after: str, progress: Progress) -> Draft:
    """The residues that best lead from one sequence to the other."""
    rows = np.full((1, _LONGEST), UNKNOWN, np.uint8)
    family = Family.uniform(("linker",), rows, rows == UNKNOWN, 0.5, _INDELS)
    shares = np.array([_USUAL_LENGTHS.get(length, 1) for length in range(1, _LONGEST + 1)])
    family = replace(family, exits=shares / np.cumsum(shares[::-1])[::-1])
    return search(Setting(family.template(np.ones(1)), sample, before, after), progress)


def is_read_through(link: Draft) -> bool:
    """Whether reads run into the linker from both its sides, or from one into a Gly-Ser repeat."""
    setting, reach = link.setting, WORD - 1
    whole = setting.before[-reach:] + link.sequence + setting.after[:reach]
    least = max(_LEAST_SUPPORT, TRACE_SHARE * setting.sample.depth(setting.before))
    read = setting.sample.word_support(whole)[:-reach] >= least
    joints = np.array([read[:reach].mean(), read[-reach:].mean()]) >= _LEAST_JOINT_SHARE
    is_flexible = any(read[found.start()] for found in _GLY_SER.finditer(whole))
    return bool(joints.any() if is_flexible else joints.all())
