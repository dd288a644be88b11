"""Confining solutions to their scratch folder and the installed software, and checking that.

The rules are built here and applied by child/confine.py, so the solution's interpreter needs no
library. child/probe.py runs as a solution would, and reports what it can reach.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from landlockpy import AccessFS, Ruleset, Scope

from exactref.auditing.processes import WORKER
from exactref.auditing.protocol import Call, Reply
from exactref.errors import ExactrefError

READ = AccessFS.READ_FILE | AccessFS.EXECUTE
WRITE = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV)
SHARED_MEMORY = ".shm"  # In the scratch folder. It stands in for /dev/shm, as Pool needs.
MOST_PROBED = 40  # Secrets that are tried under Landlock, which treats all alike.
_UNDER_A_PREFIX = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM = (
    "etc/ld.so.* etc/localtime etc/passwd etc/group etc/nsswitch.conf etc/mime.types etc/fonts"
    " etc/ssl/openssl.cnf etc/python3* etc/java* etc/matplotlibrc dev/zero dev/random dev/urandom"
    " proc/cpuinfo proc/meminfo proc/stat sys/devices/system/cpu nix/store"
)


class Rules(NamedTuple):
    secrets: Sequence[Path]  # Files and folders, resolved. The likeliest targets come first.
    shared: Sequence[Path]  # What the user lets solutions read.
    command: Sequence[str]


class Means(NamedTuple):
    """As child/confine.py reads them."""

    landlock: bool
    user: bool  # Run as a user who owns nothing. Only root can.
    shared_memory: bool  # Mount a /dev/shm of the solution's own.


class Confinement:
    def __init__(self, rules: Rules, means: Means, prefixes: list[Path], imports: list[Path]):
        self.means, self._rules, self._imports = means, rules, imports
        programs = [Path(word) for word in rules.command[:1] if os.path.isabs(word)]
        programs += [program.resolve() for program in programs]
        homes = [program.parents[1] for program in programs if program.parent.name == "bin"]
        self._prefixes = {Path("/"), Path("/usr"), Path("/usr/local"), *prefixes, *homes}
        sites = [site for up in self._prefixes for site in up.glob("lib*/python*/*-packages")]
        copies = [folder / "exactref" for folder in [*imports, *sites]]
        installed = sorted(copy.resolve() for copy in copies if os.path.isdir(copy))
        self.secrets = list(dict.fromkeys([*installed, *rules.secrets]))
        # Other solutions' scratch folders are secret too.
        self._closed = {*self.secrets, Path(tempfile.gettempdir()).resolve()}
        self._above = {up for secret in self._closed for up in secret.parents}

    @contextmanager
    def ruleset(self, scratch: Path) -> Iterator[list[int]]:
        """Give the descriptor of the Landlock rules for one process, if Landlock is used."""
        (scratch / SHARED_MEMORY).mkdir()
        if not self.means.landlock:
            yield []
            return
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path, access in self._grants:
                with suppress(OSError):  # What is absent stays closed.
                    rules.allow_path(path, access)
            rules.allow_path(os.devnull, READ | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
            for folder in (scratch, scratch / SHARED_MEMORY):
                rules.allow_path(folder, WRITE)
            yield [rules.fileno()]

    @cached_property
    def _grants(self) -> list[tuple[Path, AccessFS]]:
        paths = [up / name for up in self._prefixes for name in (*_UNDER_A_PREFIX, "pyvenv.cfg")]
        paths += [path for glob in _SYSTEM.split() for path in Path("/").glob(glob)]
        paths += [Path(word) for word in self._rules.command if os.path.isfile(word)]
        # A working folder on the path holds more than we know of, such as its history.
        paths += [
            folder
            for folder in self._imports
            if folder.resolve() not in self._above or any(folder.glob("*.dist-info"))
        ]
        roots = {path.resolve() for path in [*paths, *self._rules.shared]}
        return [(WORKER, READ), *self._around_secrets(roots)]

    def _around_secrets(self, paths: Iterable[Path]) -> Iterator[tuple[Path, AccessFS]]:
        """Landlock only grants, so a folder that holds a secret is granted entry by entry."""
        for path in paths:
            if path in self._closed or os.path.islink(path):
                continue
            if path in self._above:
                yield path, AccessFS.READ_DIR
                yield from self._around_secrets(path.glob("*"))
            else:
                yield path, READ | AccessFS.READ_DIR if os.path.isdir(path) else READ


Probe = Callable[[Confinement | None, Call], Reply]


def checked_confinement(rules: Rules, probe: Probe) -> Confinement:
    """Find the strongest means under which the probe runs and reaches nothing, or refuse."""
    places = probe(None, Call("places", {}))
    if places.failure:
        raise ExactrefError(f"the solutions' interpreter does not run: {places.message}.")
    prefixes, imports = ([Path(name) for name in names] for names in places.value)
    is_root = os.geteuid() == 0
    ways = [(True, True), (True, False), (False, True)] if is_root else [(True, False)]
    faults = {}
    for (landlock, user), shared_memory in product(ways, (True, False)):
        confinement = Confinement(rules, Means(landlock, user, shared_memory), prefixes, imports)
        faults[landlock] = _fault(confinement, probe)
        if not faults[landlock]:
            return confinement
    causes = f"With Landlock, {faults[True]}."
    fix = "Use Linux 6.2 or later with Landlock enabled"
    if is_root:
        causes += f" As another user, {faults[False]}."
        fix += ", or let other users run Python but reach none of those (chmod o-rw)"
    raise ExactrefError(
        f"solutions cannot be confined here, so they could read the hidden cases. {causes} {fix}."
        " If you trust them, or --command confines them, pass --unconfined."
    )


def _fault(confinement: Confinement, probe: Probe) -> str | None:
    folders = {tempfile.gettempdir(), os.getcwd(), "/tmp", "/var/tmp"}
    if not confinement.means.shared_memory:
        folders.add("/dev/shm")
    with tempfile.NamedTemporaryFile(prefix="exactref-") as bait:
        tried = confinement.secrets[: MOST_PROBED if confinement.means.landlock else None]
        secrets = [*map(str, tried), f"/proc/{os.getpid()}/environ"]
        args: dict[str, Any] = {"secrets": secrets, "folders": sorted(folders), "bait": bait.name}
        args["public"] = str(WORKER.resolve())
        try:
            reply = probe(confinement, Call("reach", args))
        except OSError as error:
            return f"the kernel refuses ({error.strerror})"
    if reply.failure:
        return f"Python does not run ({' '.join((reply.output or reply.message).split())})"
    return f"a solution can {', '.join(reply.value[:10])}" if reply.value else None
