"""Map layers: the ground on which crimes and profiles are drawn."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from core.geography.bounds import Bounds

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

    @classmethod
    def build(
        cls, kind: LayerKind, shapes: ArrayLike, names: ArrayLike | None = None, values: ArrayLike | None = None
    ) -> "Layer":
        """A layer with a fingerprint of its content. Names default to blank and values to 0."""
        shapes = np.asarray(shapes, object)
        names = np.full(len(shapes), "", object) if names is None else np.asarray(names, object)
        values = np.zeros(len(shapes)) if values is None else np.asarray(values, float)
        content = [kind.encode(), *shapely.to_wkb(shapes), "\n".join(names).encode(), values.tobytes()]
        return cls(kind, shapes, names, values, hashlib.sha256(b"".join(content)).hexdigest()[:32])

    @classmethod
    def joined(cls, parts: Sequence["Layer"]) -> "Layer":
        """Layers of one kind as one, such as a file of lines and a file of stations."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            parts[0].kind,
            np.concatenate([part.shapes for part in parts]),
            np.concatenate([part.names for part in parts]),
            np.concatenate([part.values for part in parts]),
            hashlib.sha256("".join(part.fingerprint for part in parts).encode()).hexdigest()[:32],
        )

    @cached_property
    def bounds(self) -> Bounds:
        """The box around every shape."""
        corners = shapely.bounds(self.shapes).reshape(-1, 2)
        return Bounds.around(corners[:, 1], corners[:, 0], margin=0, at_least_m=0)

    @cached_property
    def index(self) -> shapely.STRtree:
        """The shapes, for finding those in a box."""
        return shapely.STRtree(self.shapes)


Layers = dict[LayerKind, Layer]
