"""The two inputs of the structure networks: a domain's histograms, and its graph."""

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.cath.structure.graph import Graph, element_graph
from gapfill_gui.cath.structure.histograms import REACH, histograms
from gapfill_gui.structures.trace import Trace
from gapfill_gui.structures.types import Chain


def describe(domain: Chain) -> tuple[NDArray[np.float32], Graph]:
    trace = Trace(domain.alpha_carbons, REACH)
    return histograms(trace, domain.sequence), element_graph(trace, domain.sequence)
