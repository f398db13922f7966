"""The cores method's learned weights, kept with their dataset."""

from dataclasses import asdict

from pydantic import TypeAdapter

from core.series.settings import LearnedWeights
from core.storage.workspace import Workspace

_WEIGHTS = TypeAdapter(LearnedWeights)


def stored_weights(workspace: Workspace, dataset_id: str) -> LearnedWeights | None:
    """What the dataset's last training learned, if it has been trained."""
    stored = workspace.document(dataset_id, "weights")
    return _WEIGHTS.validate_python(stored) if stored else None


def store_weights(workspace: Workspace, dataset_id: str, learned: LearnedWeights | None) -> None:
    """Use these weights for the dataset from now on. None goes back to the defaults."""
    workspace.set_document(dataset_id, "weights", asdict(learned) if learned else None)
