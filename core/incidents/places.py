"""Each row's place in degrees, and the places that are geocoding faults rather than crime scenes."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pyproj import Transformer
from tzfpy import get_tz

from core.errors import Answer, InputError
from core.geography.crs import find_crs
from core.incidents.options import ReadOptions
from core.incidents.values import by_value, extract, numbers, words_of

KM_PER_DEGREE = 111.2
_N = r"[-+−]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_WKT = rf"(?i)(?:POINT ?Z?M? ?\(+|\"coordinates\": ?\[) ?(?P<east>{_N})[ ,]+(?P<north>{_N})"
_PAIR = rf"(?s)^(?:.*[(\[])? *(?P<north>{_N})°? *[,; ] *(?P<east>{_N})°? *[)\]]?$"
_COMMA_PAIR = r"^\(?(?P<north>-?\d+,\d+)(?:[;,] |[; ])(?P<east>-?\d+,\d+)\)?$"
_SEXAGESIMAL = re.compile(r"([NSEWO-]?) ?([\d.]+)[°º ]*(?:([\d.]+)['′’ ]+)?(?:([\d.]+)[\"″”' ]*)?([NSEWO]?)")
_NO_ADDRESS = r"(?i)unknown|\bunk\b|nk.loc|no (?:location|address)|protect privacy|redacted|withheld"


def coordinates(cells: pd.Series) -> pd.Series:
    """Plain numbers, or degrees written with minutes, seconds or a compass letter."""
    values = numbers(cells)
    marked = values.isna() & cells.str.contains("[°ºNSEW]")
    return values.fillna(by_value(cells[marked], _degrees, "float")) if marked.any() else values


def split_points(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """North and east from one column. WKT puts east first; a bare pair puts north first unless its name says not."""
    pair = extract(cells, _PAIR).fillna(extract(cells, _COMMA_PAIR))
    if re.search(r"\b(lon|lng|long|longitude?|x) ?(lat|latitude?|y)\b", words_of(str(cells.name))):
        pair = pair.rename(columns={"north": "east", "east": "north"})
    both = extract(cells, _WKT).fillna(pair).fillna("")
    return numbers(both["north"]), numbers(both["east"])


def read_places(
    cells: pd.DataFrame, column_of: Mapping[str, str], options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    """`latitude` and `longitude` for every row, NaN where there is no usable place, and the `problem` there."""
    if "latitude" in column_of:
        names = [column_of["latitude"], column_of["longitude"]]
        north, east = coordinates(cells[names[0]]), coordinates(cells[names[1]])
    else:
        names = [column_of["point"]]
        north, east = split_points(cells[names[0]])
    absent = north.isna() | east.isna()
    # Exports write 0,0 or -1,-1 for "not geocoded". No land lies within a degree of there.
    zero = (north.abs() <= 1) & (east.abs() <= 1)
    for axis in (north, east):
        zero |= (axis == 0) & (axis.mask(axis == 0).abs().median() > 2)
    north, east = north.mask(absent | zero), east.mask(absent | zero)
    if north.notna().any():
        if is_projected(north, east):
            north, east = _unprojected(north, east, options.crs, names, notes)
        elif "latitude" not in dict(options.columns) and _look_swapped(north, east):
            north, east = east, north
            notes.append("Latitude and longitude were the wrong way round, and were swapped.")
        north, east = _mend_swapped_rows(north, east.mask(east.between(180, 360, "right"), east - 360), notes)
    impossible = ~((north.abs() <= 90) & (east.abs() <= 180))
    problems = ["no coordinates", "coordinates are 0,0 or another placeholder", "coordinates are out of range"]
    problem = pd.Categorical.from_codes(np.select([absent, zero, impossible], [0, 1, 2], -1), problems)
    north, east = north.mask(impossible).round(7), east.mask(impossible).round(7)
    return pd.DataFrame({"latitude": north, "longitude": east, "problem": problem})


def is_projected(north: pd.Series, east: pd.Series) -> bool:
    """Whether most of these coordinates are too large to be degrees."""
    return bool((np.maximum(north.abs(), east.abs()).dropna() > 360).mean() > 0.5)


def zone_of(places: pd.DataFrame) -> str | None:
    """The time zone in the middle of these places."""
    latitude, longitude = (places[axis].quantile(0.5, "lower") for axis in ("latitude", "longitude"))
    return None if np.isnan(latitude) or _at_sea(latitude, longitude) else get_tz(longitude, latitude)


def far_outliers(places: pd.DataFrame) -> pd.Series:
    """Lone points far beyond the area that holds the rest. A second town, with places of its own, is not one."""
    points = places[["latitude", "longitude"]]
    far = _beyond_the_rest(points["latitude"], points["longitude"], points["latitude"], points["longitude"])
    far &= far.sum() < (len(far) - 1) / 2
    if far.any():
        distinct = points[far].drop_duplicates()
        towns = distinct.round().value_counts().loc[lambda count: count >= 10].index
        far[far] = ~pd.MultiIndex.from_frame(points[far].round()).isin(towns)
    return far


def fallback_points(places: pd.DataFrame, addresses: pd.Series | None) -> pd.Series:
    """Incidents at a point that holds implausibly many: where a geocoder puts what it cannot find.

    A shopping centre is busy too, but it heads a long tail of busy places and has one address.
    """
    point = places.groupby(["latitude", "longitude"], sort=False).ngroup()
    counts = point.value_counts()
    if len(counts) < 2:
        return pd.Series(False, index=places.index)
    fallback = counts >= max(15, 5 * counts.iloc[min(5, len(counts) // 2)])
    if addresses is not None:
        busy = point.isin(counts.index[counts >= 10])
        at_point = addresses[busy].groupby(point[busy])
        spellings = at_point.nunique()
        usual = addresses.groupby(point).nunique()[counts.index[:20]].median()
        unaddressed = addresses[busy].str.contains(_NO_ADDRESS).groupby(point[busy]).mean() > 0.5
        fallback |= ((spellings >= max(10, 8 * usual)) | unaddressed).reindex(counts.index, fill_value=False)
    return point.isin(counts.index[fallback])


def at_points(table: pd.DataFrame, points: pd.DataFrame) -> np.ndarray:
    """Which rows lie exactly at any of these points."""
    rows, wanted = (each["latitude"].to_numpy() + 1j * each["longitude"].to_numpy() for each in (table, points))
    return np.isin(rows, np.unique(wanted))


def _degrees(text: str) -> float | None:
    found = _SEXAGESIMAL.fullmatch(text.replace(",", ".").replace("−", "-")) if len(text) < 40 else None
    if not found or any(part and not re.fullmatch(r"\d+\.?\d*", part) for part in found.groups()[1:4]):
        return None
    degrees = float(found[2]) + float(found[3] or 0) / 60 + float(found[4] or 0) / 3600
    return -degrees if set(found[1] + found[5]) & set("SWO-") else degrees


def _unprojected(
    north: pd.Series, east: pd.Series, crs_name: str | None, names: list[str], notes: list[str]
) -> tuple[pd.Series, pd.Series]:
    if not crs_name:
        columns = " and ".join(f'"{name}"' for name in names)
        raise InputError(f"The coordinates in {columns} are projected, not degrees", Answer.CRS)
    crs = find_crs(crs_name)
    to_degrees = Transformer.from_crs(crs, 4326, always_xy=True)
    west, south, far_east, far_north = crs.area_of_use.bounds if crs.area_of_use else (-180, -90, 180, 90)
    # Agencies use a zone some way beyond its official edge.
    margin = 4
    for x, y in ((east, north), (north, east)):
        longitude, latitude = to_degrees.transform(x.median(), y.median())
        width = (far_east - west) % 360 or 360
        if south - margin <= latitude <= min(far_north + margin, 90) and (longitude - west + margin) % 360 <= width + 8:
            if x is north:
                notes.append("Eastings and northings were the wrong way round, and were swapped.")
            longitudes, latitudes = to_degrees.transform(x.to_numpy(), y.to_numpy())
            unusable = ~np.isfinite(latitudes)
            return pd.Series(latitudes, x.index).mask(unusable), pd.Series(longitudes, x.index).mask(unusable)
    raise InputError(f"The coordinates lie outside the area of {crs.name}", Answer.CRS)


def _look_swapped(north: pd.Series, east: pd.Series) -> bool:
    """True for latitudes that are impossible or polar, and for a town at sea that is on land when swapped."""
    latitude, longitude = north.quantile(0.5, "lower"), east.quantile(0.5, "lower")
    if not -60 < longitude < 79:
        return False
    if not -60 < latitude < 79:
        return True
    town_sized = max(axis.quantile(0.9) - axis.quantile(0.1) for axis in (north, east)) < 0.5
    return town_sized and _at_sea(latitude, longitude) and not _at_sea(longitude, latitude)


def _at_sea(latitude: float, longitude: float) -> bool:
    return get_tz(longitude, latitude).startswith("Etc/")


def _mend_swapped_rows(north: pd.Series, east: pd.Series, notes: list[str]) -> tuple[pd.Series, pd.Series]:
    swapped = _beyond_the_rest(north, east, north, east) & ~_beyond_the_rest(east, north, north, east)
    # Among places spread over continents, a swapped point is no nearer to anything.
    swapped &= (east - north.median()).abs() + (north - east.median()).abs() < 3
    if swapped.any():
        notes.append(f"Latitude and longitude were the wrong way round in {swapped.sum():,} rows, and were swapped.")
    return north.mask(swapped, east), east.mask(swapped, north)


def _beyond_the_rest(north: pd.Series, east: pd.Series, all_north: pd.Series, all_east: pd.Series) -> pd.Series:
    latitude, longitude = all_north.quantile(0.5, "lower"), all_east.quantile(0.5, "lower")

    def from_middle_km(north: pd.Series, east: pd.Series) -> pd.Series:
        across = ((east - longitude + 180) % 360 - 180) * np.cos(np.radians(latitude))
        return KM_PER_DEGREE * np.hypot(north - latitude, across)

    return from_middle_km(north, east) > max(100, 10 * from_middle_km(all_north, all_east).quantile(0.75, "lower"))
