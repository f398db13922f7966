import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

from core.casework.datasets import datasets
from core.storage import cache
from core.storage.cache import cached, content_key, lookup
from core.storage.workspace import open_workspace
from tests.core.storage.filling import add_dataset
from tests.services import redis


@dataclass(frozen=True)
class Settings:
    d: int


def in_another_process(workspace):
    cache._memo.clear()
    return open_workspace(*workspace.location)


def test_a_result_is_computed_once_for_its_settings_and_engine(any_workspace, monkeypatch):
    dataset_id, compute = add_dataset(any_workspace), count().__next__
    assert cached(any_workspace, dataset_id, (Settings(3),), compute) == 0
    assert cached(in_another_process(any_workspace), dataset_id, (Settings(3),), compute) == 0
    assert cached(any_workspace, dataset_id, (Settings(4),), compute) == 1
    monkeypatch.setattr(cache, "engine_version", lambda: "changed")
    assert cached(any_workspace, dataset_id, (Settings(3),), compute) == 2


def test_people_who_ask_together_share_one_computation(workspace):
    numbers = count()

    def slowly():
        time.sleep(0.05)
        return next(numbers)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: cached(workspace, None, "key", slowly), range(4))) == {0}


def test_keys_follow_content():
    assert content_key({"a": {1, 2}, "b": np.arange(2)}) == content_key({"b": [0, 1], "a": {2, 1}})
    long = np.zeros(5000)
    different = [
        ("a", "b"),
        ("ab",),
        ("b", "a"),
        (1,),
        ("1",),
        (None,),
        long,
        np.where(np.arange(5000) == 2500, 1, long),
    ]
    assert len(set(map(content_key, different))) == len(different)
    with pytest.raises(TypeError):
        content_key(object())


def test_deleting_a_dataset_removes_its_results_and_no_others(any_workspace):
    gone, kept = add_dataset(any_workspace), add_dataset(any_workspace)
    for dataset_id in (gone, kept):
        cached(any_workspace, dataset_id, "key", lambda: "result")
    datasets.delete_dataset(any_workspace, gone)
    assert lookup(any_workspace, gone, "key") is None
    other = in_another_process(any_workspace)
    assert (lookup(other, gone, "key"), lookup(other, kept, "key")) == (None, "result")


def test_a_result_that_finishes_after_its_dataset_is_deleted_is_not_kept(any_workspace):
    dataset_id = add_dataset(any_workspace)
    cached(any_workspace, dataset_id, "key", lambda: datasets.delete_dataset(any_workspace, dataset_id) or "late")
    assert lookup(any_workspace, dataset_id, "key") is None


def test_an_altered_entry_is_a_miss(any_workspace):
    cached(any_workspace, None, "key", lambda: "right")
    key = cache._key(any_workspace, None, "key")
    any_workspace.cache.put(*key, any_workspace.cache.get(*key).replace(b"right", b"wrong"), 60)
    assert lookup(in_another_process(any_workspace), None, "key") is None


def overwrite(pattern):
    def damage(folder):
        for path in folder.rglob(pattern):
            path.write_bytes(b"\x07" * path.stat().st_size)

    return damage


@pytest.mark.parametrize("damage", [shutil.rmtree, overwrite("cache.db*"), overwrite("*.val")])
@pytest.mark.parametrize("restarted", [False, True])
def test_a_deleted_or_damaged_cache_is_rebuilt(workspace, damage, restarted):
    result = bytes(100_000)
    cached(workspace, None, "key", lambda: result)
    damage(workspace.directory / "cache")
    cache._memo.clear()
    workspace = in_another_process(workspace) if restarted else workspace
    assert cached(workspace, None, "key", lambda: result) == result
    cached(workspace, None, "next", lambda: "kept")
    assert lookup(in_another_process(workspace), None, "next") == "kept"


def test_results_are_computed_while_redis_is_down(tmp_path):
    with redis() as url:
        workspace = open_workspace(tmp_path, redis_url=url)
    assert cached(workspace, None, "key", lambda: "computed") == "computed"
