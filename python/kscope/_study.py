"""Many runs of one program."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from ._command import Command, Path
from ._frames import from_records, without
from ._profile import Profile, thicket_of, with_further

Record = Mapping[str, Any]

_PLACE = "series point ranks threads gpus date"
_TIMES = "seconds spread min max speedup efficiency"
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.(0|[0-9]*[1-9]))?([eE][-+]?[0-9]{1,2})?")


def _typed(values: list[str | None]) -> Callable[[str | None], Any]:
    """Numbers if all values are, as "40" and "1e-3"; not a commit "0123" or a version "1.10"."""
    are_numbers = all(_NUMBER.fullmatch(value) for value in values if value)
    return lambda value: (json.loads(value) if value else None) if are_numbers else value


class Study:
    """What `kscope study` makes of profiles, folders of them, or patterns such as "runs/*.json"."""

    def __init__(
        self,
        *paths: Path | Iterable[Path],
        scaling: Literal["strong", "weak"] | None = None,
        by: str | None = None,
        ignore: str | Iterable[str] = (),
        command: Path = "kscope",
    ) -> None:
        self._study = Command(command, "study", paths)
        ignored = ignore if isinstance(ignore, str) else ",".join(ignore)
        options = {"scaling": scaling, "by": by, "ignore": ignored}
        self._flags = [f"--{name}={value}" for name, value in options.items() if value]
        self.data: dict[str, Any] = json.loads(self.report("json"))
        """The study as `--format json` gives it."""
        self.kind: Literal["strong", "weak", "history", "sweep"] = self.data["kind"]
        left_out = (
            f"{one['file']} is left out, since {one['reason']}" for one in self.data["left_out"]
        )
        self._study.warn([*left_out, *self.data["notes"]])
        self._types = {
            factor["name"]: _typed([run["setup"][factor["name"]] for run in self.data["runs"]])
            for factor in self.data["varies"]
            if factor["name"] not in ("ranks", "threads", "GPUs")
        }

    def __repr__(self) -> str:
        data = self.data
        return f"<Study of {data['program']}: {self.kind}, by {data['axis']}, {len(data['runs'])} runs>"

    def report(self, layout: Literal["text", "csv", "json", "html"] = "text") -> str:
        """What `kscope study --format LAYOUT` prints."""
        return self._study(f"--format={layout}", *self._flags)

    def _with_setup(self, record: Record, setup: Record, columns: str) -> dict[str, Any]:
        typed = {
            name: self._types[name](text) for name, text in setup.items() if name in self._types
        }
        return with_further(dict.fromkeys(columns.split(), math.nan) | dict(record), typed, "setup")

    def _by_point(
        self, columns: str, rows_of: Callable[[Record], Iterable[Record]]
    ) -> pd.DataFrame:
        def records() -> Iterator[Record]:
            for series in self.data["series"]:
                for point in series["points"]:
                    place = {key: point[key] for key in ("ranks", "threads", "gpus", "date")}
                    place |= {"series": series["name"], "point": point["name"]}
                    for row in rows_of(point):
                        yield self._with_setup(place | dict(row), point["setup"], columns)

        return from_records(records(), f"{_PLACE} {columns}")

    @cached_property
    def points(self) -> pd.DataFrame:
        """One row for each setup, with the median of its repeats."""
        return self._by_point(
            f"repeats {_TIMES}", lambda point: [without(point, "name setup account limits labels")]
        )

    @cached_property
    def labels(self) -> pd.DataFrame:
        """One row for each point and label. `seconds` are those of the label's slowest rank."""
        return self._by_point(
            f"kind name {_TIMES} mean_rank_seconds calls", lambda point: point["labels"]
        )

    @cached_property
    def accounts(self) -> pd.DataFrame:
        """One row for each point, with a column for each part of its time."""
        return self._by_point("", lambda point: [point["account"]])

    @cached_property
    def limits(self) -> pd.DataFrame:
        """What stops the scaling at each point, with the seconds that it loses."""
        return self._by_point(
            "code title seconds kind name function file line evidence",
            lambda point: (without(one, "site") | one.get("site", {}) for one in point["limits"]),
        )

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The runs of a history at which a label changed."""
        records = (
            {"series": series["name"]} | without(change, "site")
            for series in self.data["series"]
            for change in series["changes"]
        )
        return from_records(
            records, "series point date kind name before after confirmed file previous_file also"
        )

    def _runs(self) -> Iterator[dict[str, Any]]:
        for run in self.data["runs"]:
            yield self._with_setup(without(run, "setup"), run["setup"], "")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row for each profile that was studied, with all that varies."""
        return from_records(self._runs(), f"file {_PLACE} seconds")

    def to_thicket(self, threshold: float = 0) -> Any:
        """A thicket.Thicket of every run, whose metadata has the columns of `runs`."""
        folder, program = self._study.folder, self._study.program
        runs = (
            (Profile(os.path.join(folder, run["file"]), command=program), run)
            for run in self._runs()
        )
        return thicket_of(runs, threshold)
