"""Start solutions one at a time, each in a fork of this process, and clear up after them.

A fork saves starting Python and importing libraries for each solution. Requests and replies pass
through descriptors that this process never reads, so no fork inherits another's data.

On the socket that is stdin: a job comes with three streams and perhaps a Landlock ruleset, and its
pid goes back; then any byte ends the job, and its wait status goes back. A closed socket ends the
job too and removes its folder, so nothing outlives an audit that was killed.
"""

from __future__ import annotations

import array
import contextlib
import ctypes
import gc
import glob
import json
import os
import resource
import shutil
import signal
import socket
import sys
from functools import partial
from typing import Any, NoReturn

PR_SET_CHILD_SUBREAPER = 36
LARGEST_FILE = 2**30


def main() -> None:
    import confine  # type: ignore[import-not-found]
    import worker  # type: ignore[import-not-found]

    # A solution may have a sibling of such a name.
    del sys.path[0], sys.modules["confine"], sys.modules["worker"]
    if sys.platform == "linux":  # Adopt orphans, even those that left their process group.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    channel = socket.socket(fileno=0)
    while True:
        streams = array.array("i")
        message, attached, _, _ = channel.recvmsg(1, socket.CMSG_SPACE(4 * streams.itemsize))
        if not message:
            return
        streams.frombytes(attached[0][2])
        with channel.makefile("rb") as lines:
            job = json.loads(lines.readline())
        if sys.platform == "linux":  # macOS's BLAS is not safe to fork.
            preload(job["libraries"], job["folder"])
        serve = partial(worker.serve, examiner=job["exactref"] and examiner(job["exactref"]))
        gc.freeze()  # Or a collection in the fork would copy every page.
        pid = os.fork()
        if not pid:
            become(job, list(streams), confine.confine, serve)
        is_awaited = False
        try:
            for stream in streams:
                os.close(stream)
            channel.sendall(b"%d\n" % pid)
            is_awaited = bool(channel.recv(1))
        finally:
            status = end(pid)
            if not is_awaited:
                shutil.rmtree(job["folder"], ignore_errors=True)
        channel.sendall(b"%d\n" % status)


def preload(libraries: list[str], folder: str) -> None:
    """What a library writes as it loads goes to this job's folder, which later jobs cannot use."""
    before = dict(os.environ)
    os.environ.update(HOME=folder, TMPDIR=folder)
    for name in libraries:
        with contextlib.suppress(Exception):  # The solution will meet it, and report it.
            __import__(name)
    os.environ.clear()
    os.environ.update(before)
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]


def examiner(home: str) -> Any:
    """Import the exact arithmetic before the fork, since a confined one cannot read exactref."""
    sys.path.insert(0, home)
    try:
        return __import__("exactref.diagnosing.examiner", fromlist=["_"]).Examiner
    finally:
        del sys.path[0]


def become(job: dict[str, Any], streams: list[int], confine: Any, serve: Any) -> NoReturn:
    try:
        os.setsid()
        for number, stream in enumerate(streams[:3]):
            os.dup2(stream, number)
            os.close(stream)
        os.chdir(job["folder"])
        os.environ.update(HOME=job["folder"], TMPDIR=job["folder"], USER="solution")
        for limit, most in [(resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, LARGEST_FILE)]:
            with contextlib.suppress(ValueError):  # It is lower already.
                resource.setrlimit(limit, (most, most))
        if job["means"]:
            confine(streams[3:], **job["means"])
        if job["command"]:
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execvp(job["command"][0], job["command"])
        serve(job["path"])
        os._exit(0)
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode())
    finally:
        os._exit(1)


def end(pid: int) -> int:
    """Kill a job and all that it started. Return its wait status."""
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    status = os.waitpid(pid, 0)[1]
    with contextlib.suppress(ChildProcessError):
        while True:  # Each orphan that dies hands its own children to this process.
            if not os.waitpid(-1, os.WNOHANG)[0]:
                kill_orphans()
    return status


def kill_orphans() -> None:
    for path in glob.glob("/proc/[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError), open(path, "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(path.split("/")[2]), signal.SIGKILL)


if __name__ == "__main__":
    main()
