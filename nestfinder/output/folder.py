"""Writing a command's files into a folder: all of them or none, and never over a person's work.

A hidden manifest holds the SHA-256 of each file that each command wrote. A file that no longer
matches it, or is not in it, is somebody's work.
"""

import hashlib
import json
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from nestfinder import parsers
from nestfinder.errors import OutputError
from nestfinder.output.unlisted import recognise
from nestfinder.schema import SHEET_PATTERNS

MANIFEST = ".nestfinder.json"
_LOCK, _STAGING = ".nestfinder.lock", ".nestfinder.staging"

#: For each command, by the stem of its first file: the SHA-256 of each file by its name.
Manifest = dict[str, dict[str, str]]


def publish(
    folder: str | Path, files: Mapping[str, bytes | None], *, inputs: Sequence[Path]
) -> list[Path]:
    """Write a command's files into the folder, which is made if need be, and return their paths.

    The first name stands for the command, and a name that maps to None is skipped. Files that the
    command wrote before and nobody changed are replaced or removed. A sheet that was filled in
    stays, and the new one takes the next free number. Any other file in the way raises an
    `OutputError`. After a failure or an interruption the folder holds one whole run.
    """
    folder = parsers.path(folder)
    contents = {name: content for name, content in files.items() if content is not None}
    if folder.is_file():
        raise OutputError(f"{folder} is a file, not a folder. Choose another folder (-o).")
    try:
        for name in contents:
            if not _is_sheet(name) and _is_input(folder / name, inputs):
                raise OutputError(
                    f"{folder / name} is an input, and the results would replace it. "
                    "Rename it, or choose another folder (-o)."
                )
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK), _termination_deferred():
            return _publish(folder, contents, inputs)
    except OSError as error:
        raise OutputError(
            f"Cannot write into {folder}: {error.strerror or error}. Nothing there was changed. "
            "Close any of its files that another program has open, or choose another folder (-o)."
        ) from error


def name_for(folder: str | Path, command: str, name: str) -> str:
    """The name that `publish` gives a file: with the command in front, if another has its own."""
    return _unshared(_manifest(parsers.path(folder)), command, name)


def blank_sheets(folder: Path) -> list[Path]:
    """The sheets in a folder that are still as nestfinder wrote them."""
    return [folder / name for name in sorted(_untouched(folder)) if _is_sheet(name)]


def _publish(folder: Path, contents: Mapping[str, bytes], inputs: Sequence[Path]) -> list[Path]:
    command = Path(next(iter(contents))).stem
    manifest, untouched = _manifest(folder), _untouched(folder)
    placed: dict[str, bytes] = {}
    for wanted, content in contents.items():
        name = _unshared(manifest, command, wanted)
        placed[_free_name(folder, name, content, untouched)] = content
    stale = [
        name
        for name in sorted(untouched & manifest.get(command, {}).keys() - placed.keys())
        if _is_sheet(name) or not _is_input(folder / name, inputs)
    ]
    manifest[command] = {name: hashlib.sha256(it).hexdigest() for name, it in placed.items()}
    listing = (json.dumps(manifest, indent=1, sort_keys=True) + "\n").encode()
    # Stale files go first, because a name may differ from a new one only by its case.
    _swap_in(folder, {**dict.fromkeys(stale), **placed, MANIFEST: listing})
    return [folder / name for name in placed]


def _unshared(manifest: Manifest, command: str, name: str) -> str:
    shared = any(name in files for other, files in manifest.items() if other != command)
    return f"{command}-{name}" if shared else name


def _free_name(folder: Path, name: str, content: bytes, untouched: set[str]) -> str:
    """The name itself or, for a sheet, the first of name_2, name_3, ... that is nobody's work."""
    path = folder / name
    for number in count(2):
        if not path.exists() or path.name in untouched:
            break
        if path.is_dir():
            raise OutputError(f"{path} is a folder. Move it, or choose another folder (-o).")
        if path.read_bytes() == content:
            break
        if not _is_sheet(name):
            raise OutputError(
                f"{path} is not as nestfinder wrote it, and the results would replace it. Nothing "
                "was written. Rename or delete that file, or choose another folder (-o)."
            )
        path = path.with_stem(f"{Path(name).stem}_{number}")
    return path.name


def _manifest(folder: Path) -> Manifest:
    return _read_manifest(folder / MANIFEST) or {
        command: {name: _sha256(folder / name) for name in names}
        for command, names in recognise(folder).items()
    }


def _read_manifest(path: Path) -> Manifest:
    """Nothing, if it is missing or damaged: then fewer files are replaced, never more."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {command: dict(files) for command, files in json.loads(path.read_bytes()).items()}
    return {}


def _untouched(folder: Path) -> set[str]:
    """The names of the files that are as a run wrote them, even one that was killed halfway."""
    manifests = _manifest(folder), _read_manifest(folder / _STAGING / f"new-{MANIFEST}")
    present = {path.name for path in folder.glob("*") if path.is_file()}
    return {
        name
        for manifest in manifests
        for files in manifest.values()
        for name, sha256 in files.items()
        if name in present and _sha256(folder / name) == sha256
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_sheet(name: str) -> bool:
    return any(map(Path(name).match, SHEET_PATTERNS))


def _is_input(path: Path, inputs: Sequence[Path]) -> bool:
    """Whether the path leads to one of the inputs, by any name or link."""
    return path.exists() and any(Path(one).exists() and path.samefile(one) for one in inputs)


@contextmanager
def _termination_deferred() -> Iterator[None]:
    """Hold SIGTERM back until the block ends. Python lets only the main thread do that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    usual = signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual or signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)


def _swap_in(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Do all that is slow first, then rename, and undo the renames if one of them fails."""
    # Not from tempfile, whose folders on Windows pass owner-only access on to their files.
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    begun = []
    try:
        for name, content in files.items():
            if content is not None:
                (staging / f"new-{name}").write_bytes(content)
            if (folder / name).exists():
                shutil.copy2(folder / name, staging / f"old-{name}", follow_symlinks=False)
        for name in files:
            begun.append(name)
            _replace(folder / name, staging / f"new-{name}")
    except BaseException:
        for name in begun:
            if not (staging / f"new-{name}").exists():
                _replace(folder / name, staging / f"old-{name}")
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _replace(target: Path, source: Path) -> None:
    """Put the source in the target's place. With no source, the target goes."""
    if source.is_symlink() or source.exists():
        source.replace(target)
    else:
        target.unlink(missing_ok=True)
