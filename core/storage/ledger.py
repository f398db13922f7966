"""Every version of a dataset's records in two blobs, which grow only by what changes.

`rows` is one Parquet table in which each row has the versions that it lived `since` and `until`. `history` is a line
of JSON for each version, compressed together so that what repeats costs almost nothing.
"""

import io
import json
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from core.incidents.options import ReadOptions
from core.incidents.records import Judgements, Records, as_judged
from core.incidents.table import MoField
from core.incidents.values import row_codes

_STILL = np.iinfo(np.int32).max
_JUDGEMENTS = TypeAdapter(Judgements)


class Ledger(NamedTuple):
    rows: bytes = b""
    history: bytes = b""

    def with_version(self, records: Records, report: dict[str, Any]) -> "Ledger":
        """With these records as the next version, and the report on the last file that went into them."""
        about = {"fields": [asdict(field) for field in records.incidents.fields], "report": report}
        about |= {"options": asdict(records.options), "judgements": asdict(records.judgements)}
        lines = [*self._lines(), json.dumps(about).encode()]
        rows = records.rows.sort_values(["occurred_from", "incident_id"])
        table = rows.assign(since=np.int32(len(lines)), until=np.int32(_STILL))
        if self.rows:
            earlier = self._table()
            live = (earlier["until"] == _STILL).to_numpy()
            table = pd.concat([earlier, table], ignore_index=True)
            content = table.drop(columns=["since", "until"])
            old, new = row_codes(content.iloc[np.flatnonzero(live)], content.iloc[len(earlier) :])
            table.loc[np.flatnonzero(live)[~np.isin(old, new)], "until"] = len(lines)
            table = table.drop(len(earlier) + np.flatnonzero(np.isin(new, old)))
        history = pa.compress(b"\n".join(lines), "zstd", asbytes=True)
        return Ledger(table.to_parquet(compression="zstd", index=False), history)

    def records(self, number: int) -> Records:
        about, rows = self._about(number), _living(self._table(), number).reset_index(drop=True)
        options = ReadOptions.from_json(about["options"])
        fields = tuple(MoField(**field) for field in about["fields"])
        return as_judged(rows, fields, options, _JUDGEMENTS.validate_python(about["judgements"]))

    def lives(self) -> pd.DataFrame:
        """Each row's `incident_id`, `since` and `until`, without the work of making incidents."""
        return pd.read_parquet(io.BytesIO(self.rows), columns=["incident_id", "since", "until"])

    def ids(self, number: int) -> pd.Series:
        return _living(self.lives(), number)["incident_id"]

    def options(self, number: int) -> ReadOptions:
        return ReadOptions.from_json(self._about(number)["options"])

    def report(self, number: int) -> dict[str, Any]:
        return self._about(number)["report"]

    def _about(self, number: int) -> dict[str, Any]:
        return json.loads(self._lines()[number - 1])

    def _lines(self) -> list[bytes]:
        return unpacked(self.history).split(b"\n") if self.history else []

    def _table(self) -> pd.DataFrame:
        # Parquet has no unit as coarse as seconds.
        return pd.read_parquet(io.BytesIO(self.rows)).astype(dict.fromkeys(("occurred_from", "occurred_to"), "M8[s]"))


def pack_rejected(rows: pd.DataFrame) -> bytes:
    """Most mornings reject a row or two, which Parquet's own description of them would outweigh twenty times."""
    return pa.compress(rows.to_json(orient="split", index=False).encode(), "zstd", asbytes=True)


def unpack_rejected(content: bytes) -> pd.DataFrame:
    return pd.DataFrame(**json.loads(unpacked(content)))


def _living(table: pd.DataFrame, number: int) -> pd.DataFrame:
    return table[(table["since"] <= number) & (number < table["until"])]


def unpacked(content: bytes) -> bytes:
    return pa.input_stream(pa.py_buffer(content), "zstd").read()
