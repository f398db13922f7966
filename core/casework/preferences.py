"""Settings that hold for the whole workspace."""

from core.storage.workspace import Workspace
from core.units import Units


def units_of(workspace: Workspace) -> Units:
    """Kilometres unless the agency has chosen miles."""
    return Units(workspace.setting("units", Units.KILOMETRES))


def set_units(workspace: Workspace, units: Units) -> None:
    """Remember the agency's units."""
    workspace.set_setting("units", units.value)
