"""The command's CSV and JSON as frames."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

# Columns of indices and lines, which stay whole numbers though some are missing.
_WHOLE = {"id", "parent", "node", "after", "stack", "site", "caller", "location", "line"}
_WHOLE |= {"rank", "max_rank", "window", "offset", "ranks", "summed_ranks"}
_FIELD = re.compile(r'("(?:[^"]|"")*"|[^,]*),')
_SPREADSHEET_GUARD = re.compile(r"^'(?= *[=+\-@])")


def _text(field: str) -> str:
    is_quoted = field.startswith('"')
    return _SPREADSHEET_GUARD.sub("", field[1:-1].replace('""', '"')) if is_quoted else field


def _column(name: str, fields: list[str]) -> "pd.Series[Any]":
    try:
        numbers = pd.Series([float(field or "nan") for field in fields], dtype="float64")
    except ValueError:
        return pd.Series([_text(field) if field else None for field in fields])
    is_whole = name in _WHOLE and bool((numbers.dropna() % 1 == 0).all())
    return numbers.astype("Int64") if is_whole else numbers


def from_csv(text: str) -> pd.DataFrame:
    """What is quoted is text, so a label such as "NA" or "12" stays what it is."""
    heading, *rows = (_FIELD.findall(f"{line},") for line in text.rstrip("\n").split("\n"))
    names = [_text(field) for field in heading]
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
