"""The command's CSV and JSON as frames."""

import csv
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

# Columns of indices and lines, which stay whole numbers though some are missing.
_WHOLE = {"id", "parent", "node", "after", "stack", "site", "caller", "location", "line"}
_WHOLE |= {"rank", "max_rank", "window", "offset", "ranks", "summed_ranks"}
_SPREADSHEET_GUARD = re.compile(r"^'(?= *[=+\-@])")


def _column(name: str, cells: list[Any]) -> "pd.Series[Any]":
    is_text = not any(isinstance(cell, float) for cell in cells) and name not in _WHOLE
    if is_text and cells:
        return pd.Series([_SPREADSHEET_GUARD.sub("", cell) for cell in cells])
    numbers = pd.Series([None if cell == "" else cell for cell in cells], dtype="float64")
    is_whole = name in _WHOLE and bool((numbers.dropna() % 1 == 0).all())
    return numbers.astype("Int64") if is_whole else numbers


def from_csv(text: str) -> pd.DataFrame:
    """What is quoted is text, so a label such as "NA" or "12" stays what it is."""
    heading, *lines = text.rstrip("\n").split("\n")
    names = next(csv.reader([heading]))
    rows = list(csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC))
    columns = [_column(name, [row[i] for row in rows]) for i, name in enumerate(names)]
    return pd.concat(columns, axis="columns").set_axis(names, axis="columns")


def from_records(records: Iterable[Mapping[str, Any]], columns: str) -> pd.DataFrame:
    """Has the named columns first, even if there are no records, and then any others."""
    frame = pd.DataFrame(list(records))
    names = columns.split()
    frame = frame.reindex(columns=[*names, *(name for name in frame if name not in names)])
    if "line" in names:
        frame["line"] = frame["line"].astype("Int64")
    if "date" in names:
        frame["date"] = pd.to_datetime(frame["date"].where(frame["date"] > 0), unit="s", utc=True)
    return frame


def without(record: Mapping[str, Any], keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys.split()}
