"""The most that one file may hold. Each is well above a large city's year of crime."""

from typing import NamedTuple

from core.errors import InputError


class Limit(NamedTuple):
    """A ceiling, and what to do about a file that is over it."""

    most: int
    unit: str
    remedy: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise self.refusal()

    def refusal(self) -> InputError:
        return InputError(f"The file is over the limit of {self.most:,} {self.unit}; {self.remedy}.")


_SPLIT = "export fewer years or columns"
FILE_MB = Limit(1_000, "MB", _SPLIT)
UNPACKED_MB = Limit(1_000, "MB once unpacked", _SPLIT)
JSON_MB = Limit(250, "MB of JSON", "save it as a GeoPackage or CSV")
ROWS = Limit(3_000_000, "rows", "export fewer years or offences")
COLUMNS = Limit(500, "columns", "export only the columns you need")
CELLS = Limit(100_000_000, "cells", _SPLIT)
WORKBOOK_CELLS = Limit(20_000_000, "cells in a workbook", "save it as CSV")
MERGED_RANGES = Limit(2_000_000, "merged ranges in a workbook", _SPLIT)
CELL_LENGTH = Limit(100_000, "characters in a cell", "shorten that cell or close its quotation mark")
LINE_LENGTH = Limit(1_000_000, "characters in a line", "check that it is a table with one incident a line")
