"""Coordinate reference systems by code or name."""

import re
from functools import cache
from itertools import chain

from pyproj import CRS
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.exceptions import ProjError

from core.errors import InputError


@cache
def crs_names() -> list[str]:
    """Every current projected system, as "name (EPSG:code)"."""
    systems = [query_crs_info(authority, PJType.PROJECTED_CRS) for authority in ("EPSG", "ESRI")]
    names = (f"{crs.name.replace('_', ' ')} ({crs.auth_name}:{crs.code})" for crs in chain(*systems))
    return list(dict.fromkeys(names))


def find_crs(name: str) -> CRS:
    """A coordinate system by code or by exact name. PROJ would also accept a near miss, which is a guess."""
    name = re.sub(r".*\((\w+:\d+)\)", r"\1", name.strip()[:200])
    problem = InputError(f'"{name}" is not a known coordinate system; give its code, such as EPSG:26910.')
    try:
        crs = CRS.from_user_input(int(name) if name.isdecimal() else name)
    except ProjError as error:
        raise problem from error
    by_code = re.fullmatch(r"(\w+:)?\d+", name)
    if not by_code and _letters(crs.name) != _letters(name):
        raise problem
    return crs


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
