"""Child processes: a clean environment, a clock, a memory cap, and nothing left behind."""

import json
import os
import selectors
import signal
import site
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from exactref.auditing.protocol import LONGEST_TEXT, Call, Reply, read_loaded, read_reply
from exactref.errors import ExactrefError

LAUNCHER = Path(__file__).parent / "child" / "launcher.py"
WORKER = LAUNCHER.with_name("worker.py")
LONGEST_LINE = 2**22  # Unless the answer needs more. A process that writes more is ended.
LEAST_LOADING, LOADING_FACTOR = 15.0, 6  # Seconds, and times the limit on one call.
WATCH_EVERY = 0.05  # Seconds between looks at a child's memory.
LAUNCHER_PATIENCE = (
    30  # Seconds for it to end a job. To begin one, it has the time for loading too.
)
_INHERITED = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYENV_VERSION")


class Limits(NamedTuple):
    timeout: float = 10.0  # Seconds for one call.
    memory: int = 2048  # Resident megabytes, the solution's children included.

    @property
    def loading(self) -> float:
        """Seconds to load a Python solution."""
        return max(LEAST_LOADING, LOADING_FACTOR * self.timeout)


class Launcher:
    """Our end of child/launcher.py. It starts on first use, and again if a solution killed it."""

    def __init__(self, python: str | None) -> None:
        self._python = python or sys.executable
        self._process: subprocess.Popen[bytes] | None = None
        self._cancelled = False

    def run(
        self, job: Mapping[str, Any], calls: Sequence[Call], limits: Limits, rulesets: list[int]
    ) -> list[Reply]:
        """Make the calls in one new process. If it is lost, the last reply says how."""
        with ExitStack() as stack:
            requests = stack.enter_context(tempfile.TemporaryFile())
            requests.writelines(call.request() for call in calls)
            requests.seek(0)
            with ExitStack() as theirs:
                (stdout, to_stdout), (stderr, to_stderr) = os.pipe(), os.pipe()
                for ours, other in [(stdout, to_stdout), (stderr, to_stderr)]:
                    stack.callback(os.close, ours)
                    theirs.callback(os.close, other)
                pid = self._begin(job, [requests.fileno(), to_stdout, to_stderr, *rulesets], limits)
            try:
                replies, loss = _listen(pid, stdout, stderr, calls, limits, job["loads"])
            finally:
                ending = self._end(pid)
        return [*replies, loss._replace(message=loss.message or ending)] if loss else replies

    def cancel(self) -> None:
        """From another thread, end the running job and refuse more."""
        self._cancelled = True
        with suppress(OSError, AttributeError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._process:
            self._channel.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self._process.kill()
            self._process.wait()
            self._process = None

    def _begin(self, job: Mapping[str, Any], streams: list[int], limits: Limits) -> int:
        if self._cancelled:
            raise ExactrefError("the audit was cancelled.")
        try:
            if not self._process:
                self._start()
            socket.send_fds(self._channel, [b"j"], streams)
            return self._ask(json.dumps(job).encode() + b"\n", LAUNCHER_PATIENCE + limits.loading)
        except (OSError, ValueError):
            raise ExactrefError(
                f"{self._python} could not start a solution. It must be Python 3.8 or later."
            ) from None

    def _start(self) -> None:
        if not hasattr(os, "fork"):
            raise ExactrefError("audit needs Linux or macOS. On Windows, run it in WSL.")
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [self._python, "-B", LAUNCHER],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=_environment(),
                start_new_session=True,
            )

    def _end(self, pid: int) -> str:
        try:
            code = os.waitstatus_to_exitcode(self._ask(b"e", LAUNCHER_PATIENCE))
        except (OSError, ValueError):
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
            self.close()
            return "killed the process that started it"
        if code < 0:
            return f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with status {code} before it answered"

    def _ask(self, message: bytes, seconds: float) -> int:
        self._channel.settimeout(min(seconds, 1e6))
        self._channel.sendall(message)
        return int(self._channel.recv(64))


def _environment() -> dict[str, str]:
    """Pass on only what finds programs and packages, since anything else may be a secret."""
    imports = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, imports)),
        "PYTHONUSERBASE": site.getuserbase(),  # HOME will be the scratch folder.
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        # Solutions run one to a core, and a process with threads cannot safely fork.
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    }


def _listen(
    pid: int, stdout: int, stderr: int, calls: Sequence[Call], limits: Limits, loading: bool
) -> tuple[list[Reply], Reply | None]:
    """Gather replies. If they stop short, say why, unless the exit status will."""
    replies: list[Reply] = []
    unread, printed = bytearray(), b""
    deadline = time.monotonic() + (limits.loading if loading else limits.timeout)
    loss = Reply(failure="error", lost=True)
    longest = max(LONGEST_LINE, *(call.room for call in calls))
    passed_over: tuple[tuple[str, int | None], ...] = ()
    for stream, chunk, megabytes in _watch(pid, [stdout, stderr], limits.memory):
        if stream == stdout:
            unread += chunk or b"\n"  # The last line may lack its newline.
            if not chunk or b"\n" in chunk:
                *lines, unread = unread.split(b"\n")
                for line in map(bytes, lines):
                    if loading and (errors := read_loaded(line)) is not None:
                        passed_over = errors
                    elif reply := read_reply(line, calls[len(replies)].room):
                        replies.append(reply._replace(passed_over=passed_over))
                        if len(replies) == len(calls) or reply.loading:
                            return replies, None
                    else:
                        continue
                    loading, deadline = False, time.monotonic() + limits.timeout
        else:
            printed = (printed + chunk)[-LONGEST_TEXT:]
        if megabytes > limits.memory:
            loss = loss._replace(message=f"used over {limits.memory:,} MB of memory (--memory)")
        elif len(unread) > longest:
            long = f"wrote a line of over {longest >> 20} MB, far more than the answer takes"
            loss = loss._replace(message=long)
        elif time.monotonic() > deadline:
            late = f"gave no answer within {limits.loading if loading else limits.timeout:g} s"
            loss = loss._replace(failure="timeout", message=f"{late} (--timeout)")
        if loss.message:
            break
    output = printed.decode(errors="replace").strip()
    return replies, loss._replace(output=output, loading=loading)


def _watch(pid: int, streams: list[int], most: int) -> Iterator[tuple[int | None, bytes, float]]:
    """Yield a stream, what it gave and the megabytes in use, until the process has ended."""
    megabytes: float | None = 0.0
    next_look = time.monotonic() + WATCH_EVERY
    with selectors.DefaultSelector() as selector:
        for stream in streams:
            selector.register(stream, selectors.EVENT_READ)
        # An open pipe proves nothing: the solution's own children may be holding it.
        while megabytes is not None:
            if time.monotonic() > next_look or not selector.get_map():
                megabytes = _megabytes(pid, most)
                next_look = time.monotonic() + WATCH_EVERY
            for key, _ in selector.select(WATCH_EVERY if selector.get_map() else 0.002):
                chunk = os.read(key.fd, 2**20)
                if not chunk:
                    selector.unregister(key.fd)
                yield key.fd, chunk, 0
            yield None, b"", megabytes or 0
    yield streams[0], b"", 0


def _megabytes(pid: int, most: int) -> float | None:
    """Measure a process with its descendants. None means that it has ended."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        family = [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return None
    resident = sum(_bytes(member, share=False) for member in family) / 2**20
    # That counts a page once for each fork that maps it. Sharing it out is slower to measure.
    return resident if resident <= most else sum(_bytes(m, share=True) for m in family) / 2**20


def _bytes(process: psutil.Process, share: bool) -> int:
    if share:
        with suppress(psutil.Error, AttributeError):  # Only Linux has it.
            return int(process.memory_full_info().pss)
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0
