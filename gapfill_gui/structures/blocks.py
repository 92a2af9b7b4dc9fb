"""Protein Blocks: a letter for the backbone's shape around each residue."""

import numpy as np

from gapfill_gui.structures.geometry import breaks, dihedrals
from gapfill_gui.structures.types import Chain

BLOCKS = "abcdefghijklmnop"
UNDEFINED = "Z"

# The published prototypes (de Brevern, Etchebest and Hazout, 2000), in degrees: from psi of the
# residue two before to phi of the residue two after.
_ANGLES = np.array([
    [41.14, 75.53, 13.92, -99.80, 131.88, -96.27, 122.08, -99.68],
    [108.24, -90.12, 119.54, -92.21, -18.06, -128.93, 147.04, -99.90],
    [-11.61, -105.66, 94.81, -106.09, 133.56, -106.93, 135.97, -100.63],
    [141.98, -112.79, 132.20, -114.79, 140.11, -111.05, 139.54, -103.16],
    [133.25, -112.37, 137.64, -108.13, 133.00, -87.30, 120.54, 77.40],
    [116.40, -105.53, 129.32, -96.68, 140.72, -74.19, -26.65, -94.51],
    [0.40, -81.83, 4.91, -100.59, 85.50, -71.65, 130.78, 84.98],
    [119.14, -102.58, 130.83, -67.91, 121.55, 76.25, -2.95, -90.88],
    [130.68, -56.92, 119.26, 77.85, 10.42, -99.43, 141.40, -98.01],
    [114.32, -121.47, 118.14, 82.88, -150.05, -83.81, 23.35, -85.82],
    [117.16, -95.41, 140.40, -59.35, -29.23, -72.39, -25.08, -76.16],
    [139.20, -55.96, -32.70, -68.51, -26.09, -74.44, -22.60, -71.74],
    [-39.62, -64.73, -39.52, -65.54, -38.88, -66.89, -37.76, -70.19],
    [-35.34, -65.03, -38.12, -66.34, -29.51, -89.10, -2.91, 77.90],
    [-45.29, -67.44, -27.72, -87.27, 5.13, 77.49, 30.71, -93.23],
    [-27.09, -86.14, 0.30, 59.85, 21.51, -96.30, 132.67, -92.91],
], np.float32)  # fmt: skip
_LETTERS = np.frombuffer((BLOCKS + UNDEFINED).encode(), np.uint8)


def protein_blocks(chain: Chain) -> str:
    """A letter for each residue: the block whose eight torsions are nearest, by squared deviation.

    It is Z within two residues of an end, a break or a missing atom.
    """
    if chain.backbone is None or len(chain) < 5:
        return UNDEFINED * len(chain)
    # Row i holds psi of residue i, omega, and phi of residue i + 1.
    torsions = np.degrees(dihedrals(chain.backbone.reshape(-1, 3))).reshape(-1, 3)
    torsions[breaks(chain.alpha_carbons)] = np.nan
    psi_and_phi = torsions[:, ::2].ravel()
    windows = np.lib.stride_tricks.sliding_window_view(psi_and_phi, _ANGLES.shape[1])[::2]
    apart = np.abs(windows[:, None] - _ANGLES)
    apart = np.minimum(apart, 360 - apart)
    deviations = np.einsum("rba,rba->rb", apart, apart)
    nearest = np.where(np.isnan(deviations[:, 0]), len(BLOCKS), deviations.argmin(axis=1))
    return 2 * UNDEFINED + _LETTERS[nearest].tobytes().decode() + 2 * UNDEFINED
