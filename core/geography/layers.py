"""Map layers: the ground on which crimes and profiles are drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

LayerKind = Literal["streets", "transit", "population", "water", "parks", "districts"]


@dataclass(frozen=True, eq=False)
class Layer:
    """Shapes in WGS 84 degrees (x is longitude), with one name and one value each.

    A value is residents in a population layer and importance in a street layer (1 major, 0 minor).
    A transit layer holds lines, and stations as points. Nobody lives in water or parks.
    """

    kind: LayerKind
    shapes: np.ndarray
    names: np.ndarray
    values: np.ndarray
    fingerprint: str


Layers = dict[LayerKind, Layer]
