"""I or L where a chain's templates leave it open: the filler's network has half the say."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from gapfill_gui.assembly.chains import WeighedChain
from gapfill_gui.filling.mosaic.corrections import isoleucine_log_odds
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.sequences.residues import ISOLEUCINE, LEUCINE
from gapfill_gui.sequences.types import Scaffold

# The templates settle it from these log-odds. The network is then seldom better, and takes time.
_SETTLED = 3.0  # by hand
_NETWORK_SHARE = 0.5  # by hand
# Where the templates expect neither letter, nothing has measured or encoded it, and it is not sure.
_MOST_UNEXPECTED = 2.0  # by hand


def with_filler_leucines(chain: WeighedChain, filler: MosaicFiller) -> WeighedChain:
    """The chain with its chances of I revised. The network also sees the residues around each."""
    templates = np.log(chain.expected[:, ISOLEUCINE] / chain.expected[:, LEUCINE])
    letters = np.array([*chain.sequence])
    either = np.select([templates > _SETTLED, templates < -_SETTLED], ["I", "L"], "J")
    letters = np.where(letters == "L", either, letters)
    network = isoleucine_log_odds(filler, Scaffold("", "".join(letters)))
    shift = np.where(letters == "J", _NETWORK_SHARE * (network - templates), 0)
    most = np.where(chain.expects_leucine, np.inf, _MOST_UNEXPECTED)
    return replace(chain, isoleucine=expit((logit(chain.isoleucine) + shift).clip(-most, most)))
