"""Two views of a domain: histograms of its residue pairs, and the graph of its elements."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.elements import Elements, Graph
from gapfill_gui.cath.structure.histograms import REACH, histograms
from gapfill_gui.structures.trace import Trace
from gapfill_gui.structures.types import Chain


def describe(domain: Chain) -> tuple[NDArray[np.float32], Graph]:
    trace = Trace(domain.alpha_carbons, REACH)
    elements = Elements(trace, longest=(10, 16, 10), shortest_loop=5)
    return histograms(trace, domain.sequence), elements.graph(domain.sequence)
