"""An SQLite cache of analyses. Its errors are suppressed, because every result can be recomputed."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec

import snaptui
from snaptui.core.findings import Analysis

# The packages whose source code determines an analysis.
ANALYSIS_PACKAGES = ("analysis", "core", "engine", "formats", "models")

_MAX_CACHE_BYTES = 256 * 2**20
_USED_BYTES_QUERY = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_EVICT_OLDER_HALF_QUERY = "DELETE FROM results WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM results)"


@cache
def compute_code_version() -> str:
    """Hash the source of ANALYSIS_PACKAGES. As part of each key, it invalidates the results of any other version."""
    root = Path(snaptui.__file__).parent
    source_files = sorted(file for package in ANALYSIS_PACKAGES for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in source_files)).hexdigest()


class AnalysisCache:
    def __init__(self, directory: Path) -> None:
        self._file = directory / "cache.sqlite"
        self._lock = threading.Lock()

    def read_analyses(self, keys: Collection[str]) -> dict[str, Analysis]:
        with self._lock, self._suppress_cache_errors():
            if self._file.exists():
                with closing(self._connect()) as database:
                    query = "SELECT key, analysis FROM results WHERE key IN (SELECT value FROM json_each(?))"
                    rows = database.execute(query, [json.dumps(list(keys))])
                    return {key: msgspec.json.decode(encoded, type=Analysis) for key, encoded in rows}
        return {}

    def write_analyses(self, analyses: Mapping[str, Analysis]) -> None:
        rows = [(key, msgspec.json.encode(analysis)) for key, analysis in analyses.items()]
        with self._lock, self._suppress_cache_errors(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
            if database.execute(_USED_BYTES_QUERY).fetchone()[0] > _MAX_CACHE_BYTES:
                database.execute(_EVICT_OLDER_HALF_QUERY)

    def _connect(self) -> sqlite3.Connection:
        self._file.parent.mkdir(exist_ok=True)
        database = sqlite3.connect(self._file, timeout=2)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, analysis TEXT)")
        return database

    @contextmanager
    def _suppress_cache_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError, OSError:
            pass  # The database is locked, or the disk is full or read-only.
        except sqlite3.DatabaseError, ValueError, TypeError:
            with suppress(OSError):
                self._file.unlink()  # The file is corrupt. The next write recreates it.
