"""One run."""

import importlib
import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

import pandas as pd

from ._command import Command, KscopeError, Path
from ._frames import from_csv, from_records, without


def _optional(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        raise ModuleNotFoundError(
            f"this needs {name}: pip install llnl-{name}", name=name
        ) from None


def _with_first_site(record: Mapping[str, Any]) -> dict[str, Any]:
    site = record["sites"][0] if record["sites"] else {}
    return without(record, "sites") | without(site, "share")


class Profile:
    """A saved run: a profile, a folder of parts, or several files that are merged as ranks."""

    def __init__(self, *paths: Path | Iterable[Path], command: Path = "kscope") -> None:
        self._report = Command(command, "report", paths)
        self.data: dict[str, Any] = json.loads(self._report("--format=json"))
        """The profile as it is stored."""
        if not self.data["complete"]:
            self._report.warn([f"{self._report.paths[0]}: the run did not finish"])

    def __repr__(self) -> str:
        return f"Profile({', '.join(map(repr, self._report.paths))})"

    def report(self, layout: str = "text") -> str:
        """What `kscope report --format LAYOUT` prints."""
        return self._report(f"--format={layout}")

    @cached_property
    def answers(self) -> dict[str, Any]:
        """All of the analysis, as `--format answers` gives it."""
        answers: dict[str, Any] = json.loads(self.report("answers"))
        return answers

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """The call tree, by `id`. Times and calls are sums over threads and ranks."""
        frame = from_csv(self.report("csv")).set_index("id")
        paths: list[tuple[str, ...]] = []
        for node in self.data["nodes"]:
            paths.append((*(() if node["parent"] is None else paths[node["parent"]]), node["name"]))
        frame["name"] = [path[-1] for path in paths]
        frame["path"] = pd.Series(paths, index=frame.index, dtype=object)
        return frame

    @cached_property
    def account(self) -> "pd.Series[float]":
        """The mean rank's seconds, by what they went to. They add up to its elapsed time."""
        return pd.Series(without(self.answers["account"], "elapsed"), name="seconds", dtype=float)

    @cached_property
    def functions(self) -> pd.DataFrame:
        """The costliest functions, with their hottest lines and the mean rank's seconds."""
        frame = from_records(self.answers["functions"], "name file line seconds calls")
        return frame.rename(columns={"calls": "callee"})

    @cached_property
    def labels(self) -> pd.DataFrame:
        """The costliest kernels, copies, fences and MPI calls, each with its main call site."""
        records = map(_with_first_site, self.answers["labels"])
        return from_records(records, "name kind seconds calls function file line")

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What is worth fixing, in the report's order."""
        records = map(_with_first_site, self.answers["findings"])
        return from_records(records, "code title seconds gain function file line evidence cure")

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The account of each rank's main thread, by `rank`."""
        return self.table("ranks").set_index("rank")

    @cached_property
    def windows(self) -> pd.DataFrame:
        """The costliest nodes in each stretch of the run, summed over ranks."""
        return self.table("windows")

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the profile, with names beside its indices."""
        return from_csv(self._report("--format=csv", f"--table={name}"))

    @property
    def metadata(self) -> dict[str, Any]:
        """What was run, with one key for each tag."""
        origin = self.data.get("origin", {})
        facts = {
            key: self.data.get(key) for key in ("program", "run_id", "ranks", "elapsed", "date")
        }
        facts |= {
            "threads": max(self.data.get("threads", 1), self.data.get("workers", 1), 1),
            "file": os.path.join(self._report.folder, self._report.paths[0]),
            "command": " ".join(origin.get("command", [])),
            "build_id": origin.get("build_id"),
        }
        return with_further(facts, origin.get("tags", {}), "tag")

    def to_hatchet(self, threshold: float = 0) -> Any:
        """A hatchet.GraphFrame in the mean rank's seconds, of nodes above `threshold` percent."""
        hatchet = _optional("hatchet")
        roots = json.loads(self._report("--format=hatchet", f"--threshold={threshold}"))
        if not roots:
            raise KscopeError(f"{self!r} has no nodes, and Hatchet needs one")
        graph = hatchet.GraphFrame.from_literal(roots)
        graph.metadata = self.metadata
        return graph


def with_further(facts: Mapping[str, Any], more: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """A name of the user's never replaces one of ours."""
    return {**facts, **{f"{prefix} {k}" if k in facts else k: v for k, v in more.items()}}


def thicket_of(runs: Iterable[tuple[Profile, Mapping[str, Any]]], threshold: float) -> Any:
    thicket = _optional("thicket").Thicket
    each = []
    for profile, metadata in runs:
        graph = profile.to_hatchet(threshold)
        graph.metadata = dict(metadata)
        each.append(thicket.thicketize_graphframe(graph, profile.metadata["file"]))
    if not each:
        raise KscopeError("name at least one profile")
    return thicket.concat_thickets(each, disable_tqdm=True) if len(each) > 1 else each[0]


def to_thicket(profiles: Iterable[Profile], threshold: float = 0) -> Any:
    """A thicket.Thicket of these runs, with each one's `metadata`."""
    return thicket_of(((profile, profile.metadata) for profile in profiles), threshold)
