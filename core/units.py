"""Distances and areas in words, in kilometres or miles."""

from enum import StrEnum

METRES_PER_MILE = 1609.344
METRES_PER_FOOT = 0.3048


def _rounded(value: float) -> str:
    """Two significant figures: these are estimates."""
    return f"{float(f'{value:.2g}'):,.10g}"


class Units(StrEnum):
    """The agency's choice of units. The engine itself always works in metres."""

    KILOMETRES = "km"
    MILES = "mi"

    @property
    def metres(self) -> float:
        """Metres in one unit."""
        return 1000.0 if self is Units.KILOMETRES else METRES_PER_MILE

    @property
    def area_symbol(self) -> str:
        return "km²" if self is Units.KILOMETRES else "sq mi"

    def square_units(self, area_km2: float) -> float:
        return area_km2 * (1000 / self.metres) ** 2

    def distance(self, metres: float) -> str:
        """For example "350 m", "1.2 km", "500 ft" or "0.75 mi"."""
        if self is Units.KILOMETRES and metres < 995:
            return f"{_rounded(round(metres))} m"
        if self is Units.MILES and metres < 300:
            return f"{_rounded(round(metres / METRES_PER_FOOT))} ft"
        return f"{_rounded(metres / self.metres)} {self}"

    def area(self, area_km2: float) -> str:
        """For example "2.6 km²" or "1 sq mi"."""
        return f"{_rounded(self.square_units(area_km2))} {self.area_symbol}"
