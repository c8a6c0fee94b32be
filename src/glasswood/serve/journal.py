"""Feedback on disk: a JSON line for each document, written through before it is acknowledged."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from glasswood.data.corpora import Subject
from glasswood.errors import DataError, OptionError


class Lesson(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    tags: list[str]
    rejected: list[str] | None = None
    """None when `tags` are all that apply."""
    new_subjects: dict[str, Subject] = {}
    """The URIs that a client gave to tags that the model did not have."""
    continues: bool = False
    """It came in one request with the line above. Learning them together again gives the same model."""


def journal_path(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.name}.feedback.jsonl")


def _whole_lines(path: Path) -> bytes:
    """A line that a crash cut short was never acknowledged."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    start, newline, last = content.rpartition(b"\n")
    with suppress(msgspec.MsgspecError, UnicodeError):
        msgspec.json.decode(last, type=Lesson)
        return content
    return start + newline


def recorded_requests(path: Path) -> list[list[Lesson]]:
    requests: list[list[Lesson]] = []
    for number, line in enumerate(_whole_lines(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            lesson = msgspec.json.decode(line, type=Lesson)
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise DataError(f"{path}, line {number}: {error}. Correct or remove that line.") from error
        if not (lesson.continues and requests):
            requests.append([])
        requests[-1].append(lesson)
    return requests


class Journal:
    """Only one server at a time may add to a file."""

    def __init__(self, path: Path) -> None:
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False)
        try:
            self._lock.acquire()
            kept = _whole_lines(path)
            self._length, self._ends_line = len(kept), kept[-1:] in (b"", b"\n")
            # Users' texts are in it, so only its owner may read it.
            self._file = open(path, "ab", 0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
            _sync_folder(path.parent)
        except Timeout as error:
            raise OptionError(
                f"Another server is learning into {path}. Stop it, or leave out --token."
            ) from error
        except OSError as error:
            raise OptionError(
                f"Cannot write {path}: {error.strerror}. Move the model, or leave out --token."
            ) from error

    def append(self, lessons: Sequence[Lesson]) -> None:
        lessons = [lessons[0], *(msgspec.structs.replace(one, continues=True) for one in lessons[1:])]
        # A file that was edited by hand may lack its last newline.
        lines = b"\n" * (not self._ends_line) + msgspec.json.Encoder().encode_lines(lessons)
        # This drops what a crash or a full disk left.
        self._file.truncate(self._length)
        unwritten = memoryview(lines)
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        os.fsync(self._file.fileno())
        self._length, self._ends_line = self._length + len(lines), True

    def close(self) -> None:
        self._file.close()
        self._lock.release()


def _sync_folder(folder: Path) -> None:
    """So that a new file's name survives a power cut. Windows has no need, and no way."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
