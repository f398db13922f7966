"""The two places for a cache of bytes by group and key. One that is damaged, full or unreachable is empty."""

import logging
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diskcache

DISK_LIMIT_BYTES = 4 * 2**30

log = logging.getLogger(__name__)


class DiskCache:
    """A diskcache folder, which is made again when it has been deleted or damaged."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._cache: diskcache.Cache | None = None
        self._inode = 0

    def get(self, group: str, key: str) -> bytes | None:
        return self._attempt(lambda cache: cache.get(f"{group}:{key}"))

    def put(self, group: str, key: str, value: bytes, keep_s: int) -> None:
        self._attempt(lambda cache: cache.set(f"{group}:{key}", value, expire=keep_s, tag=group))

    def remove(self, group: str) -> None:
        if self._attempt(lambda cache: cache.evict(group)) is None:
            self._discard()

    def _attempt(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        try:
            return action(self._open())
        except (sqlite3.Error, OSError, ValueError, TypeError, diskcache.Timeout) as error:
            log.warning("The cache could not be used (%s) and will be rebuilt.", type(error).__name__)
            self._discard()
            return None

    def _open(self) -> diskcache.Cache:
        # An open handle would go on using a deleted file, unseen by the other processes.
        index = self._directory / diskcache.core.DBNAME
        cache = self._cache
        if cache is None or not index.exists() or index.stat().st_ino != self._inode:
            self._directory.mkdir(mode=0o700, exist_ok=True)
            cache = diskcache.Cache(self._directory, timeout=10, size_limit=DISK_LIMIT_BYTES, sqlite_secure_delete=1)
            self._cache, self._inode = cache, index.stat().st_ino
        return cache

    def _discard(self) -> None:
        self._cache = None
        shutil.rmtree(self._directory, ignore_errors=True)


class RedisCache:
    """Keys in the Redis database that also carries the job queue."""

    def __init__(self, url: str) -> None:
        import redis

        self._redis = redis.Redis.from_url(url, socket_connect_timeout=2, socket_timeout=10)
        self._failure = redis.RedisError

    def get(self, group: str, key: str) -> bytes | None:
        return self._attempt(lambda: self._redis.get(f"throughline:{group}:{key}"))

    def put(self, group: str, key: str, value: bytes, keep_s: int) -> None:
        self._attempt(lambda: self._redis.set(f"throughline:{group}:{key}", value, ex=keep_s))

    def remove(self, group: str) -> None:
        self._attempt(lambda: [self._redis.delete(key) for key in self._redis.scan_iter(f"throughline:{group}:*", 500)])

    def _attempt(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except self._failure as error:
            log.warning("The cache could not be used (%s).", type(error).__name__)
            return None
