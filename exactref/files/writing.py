"""Writing that either finishes or leaves the old file whole."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from exactref.errors import ExactrefError, InputError


def refuse_overwriting(
    output: str | os.PathLike[str] | None, source: str | os.PathLike[str] | None, role: str
) -> None:
    """Refuse an output that would replace the file `source`. `role` is for the message."""
    if not (output and source and os.path.isfile(output) and os.path.exists(source)):
        return
    if os.path.samefile(output, source):
        raise InputError(f"{output} is the {role} itself. Choose another output.")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace a file in one step. A link to it stays a link, and its permissions stay too."""
    path = Path(path)
    content = _encoded(text)
    with _naming(path):
        if (stream := _stream_at(path)) is not None:
            with open(stream, "wb", closefd=stream is path) as file:
                file.write(content)
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with _draft_of(target) as draft, open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def write_folder(path: str | os.PathLike[str], files: Mapping[str, str]) -> None:
    """Make a folder of text files appear in one step. Only an empty folder is ever replaced."""
    with _naming(Path(path)), _draft_of(Path(os.path.realpath(path))) as draft:
        draft.mkdir()
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(_encoded(text))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # JSON can hold half a surrogate pair.


def _stream_at(path: Path) -> int | Path | None:
    """Find what must be written in place: a pipe, a device, or our own redirected output."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return path if path.exists() and not path.is_file() else None


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".exactref-{os.urandom(6).hex()}")
    try:
        yield draft
        draft.replace(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExactrefError(f"{path}: cannot write: {error.strerror}.") from None
