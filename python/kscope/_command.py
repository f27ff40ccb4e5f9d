"""Running the kscope command."""

import glob
import os
import shutil
import subprocess
import warnings
from collections.abc import Iterable

Path = str | os.PathLike[str]


class KscopeError(Exception):
    """The command failed or is missing. The message is the command's own."""


class KscopeWarning(UserWarning):
    """The command went on, but has something to say about its input."""


def _expanded(path: Path) -> list[str]:
    text = os.fspath(path)
    return [text] if os.path.exists(text) else sorted(glob.glob(text)) or [text]


class Command:
    """One verb on some files. It keeps its folder, since frames are made when first asked for."""

    def __init__(self, program: Path, verb: str, paths: Iterable[Path | Iterable[Path]]) -> None:
        found = shutil.which(program)
        if not found:
            raise KscopeError(
                f"there is no command {os.fspath(program)!r}: put kscope's bin folder on PATH, "
                "or give command=PREFIX/bin/kscope"
            )
        self.program, self.verb, self.folder = os.path.abspath(found), verb, os.getcwd()
        groups = ([one] if isinstance(one, str | os.PathLike) else one for one in paths)
        self.paths = [file for group in groups for path in group for file in _expanded(path)]
        if not self.paths:
            raise KscopeError("name at least one profile")
        self._said: set[str] = set()

    def __call__(self, *flags: str) -> str:
        words = [self.program, self.verb, *flags, "--", *self.paths]
        try:
            done = subprocess.run(
                words, cwd=self.folder, capture_output=True, encoding="utf-8", errors="replace"
            )
        except OSError as error:
            raise KscopeError(f"cannot run {self.program}: {error}") from error
        lines = [line.removeprefix("kscope: ") for line in done.stderr.splitlines()]
        if done.returncode:
            raise KscopeError("\n".join(lines) or f"kscope ended with status {done.returncode}")
        self.warn(lines)
        return done.stdout

    def warn(self, messages: Iterable[str]) -> None:
        for message in messages:
            if message not in self._said:
                warnings.warn(message, KscopeWarning, stacklevel=3)
            self._said.add(message)
