"""Writing that loses nothing: it spares the user's own files, and finishes or changes nothing."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from exactref.errors import ExactrefError, InputError
from exactref.files.checksums import encoded, is_unedited

AnyPath = str | os.PathLike[str]


def is_same_file(path: AnyPath | None, other: AnyPath | None) -> bool:
    if not (path and other and os.path.isfile(path) and os.path.exists(other)):
        return False
    return os.path.samefile(path, other)


def refuse_overwriting(output: AnyPath | None, source: AnyPath | None, role: str) -> None:
    """Refuse an output that would replace the file `source`. `role` is for the message."""
    if is_same_file(output, source):
        raise InputError(f"{output} is the {role} itself. Choose another output.")


def holds_users_work(path: AnyPath) -> bool:
    """Tell whether `path` is a file with content that exactref did not write as it stands."""
    file = Path(path)
    with _naming(file):
        content = file.read_bytes() if file.is_file() and not _is_device(file) else b""
    return bool(content) and not is_unedited(content)


def check_output(path: AnyPath, *, force: bool = False) -> None:
    """Refuse a path that `write_text` would refuse, so that no work is done in vain."""
    with _naming(Path(path)):
        if _is_device(Path(path)):
            return
        target = Path(os.path.realpath(path))
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, "No such folder. Make it first")
        if not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    if not force and holds_users_work(path):
        raise InputError(
            f"{path} exists, and may hold your work: it was edited, or has no exactref checksum."
            " Choose another output, or replace it with --force (force=True in Python)."
        )


def write_text(path: AnyPath, text: str | Iterable[str], *, force: bool = False) -> None:
    """Replace a file in one step. A link to it stays a link, and its permissions stay too.

    Only a text from `with_checksum` can later be replaced without `force`.
    """
    check_output(path, force=force)
    content = map(encoded, [text] if isinstance(text, str) else text)
    with _naming(Path(path)):
        if _is_device(Path(path)):
            with open(path, "ab") as file:
                file.writelines(content)
            return
        target = Path(os.path.realpath(path))
        with _draft_of(target) as draft, open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())


def write_folder(path: AnyPath, files: Mapping[str, str]) -> None:
    """Make a folder of text files appear in one step. Only an empty folder is ever replaced."""
    with _naming(Path(path)), _draft_of(Path(os.path.realpath(path))) as draft:
        draft.mkdir()
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(encoded(text))


def _is_device(path: Path) -> bool:
    # /dev/stdout counts even where the shell has pointed it at a file.
    return str(path.parent) in ("/dev", "/dev/fd") or path.is_fifo() or path.is_char_device()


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
