"""Give up rights, in a solution's process, before any of its code runs. Linux only."""

from __future__ import annotations

import ctypes
import os

CLONE_NEWNS, CLONE_NEWIPC, CLONE_NEWUSER = 0x20000, 0x8000000, 0x10000000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000
PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP = 28, 4
PR_SET_NO_NEW_PRIVS = 38
PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 47, 2
CAPABILITY_VERSION, CAP_DAC_OVERRIDE = 0x20080522, 1
LANDLOCK_RESTRICT_SELF = 446
FIRST_USER = 2**30  # Plus the pid, so that no two running solutions are one user.


def confine(rulesets: list[int], landlock: bool, user: bool, shared_memory: bool) -> None:
    """The working folder is the scratch folder. `rulesets` are Landlock's descriptors."""
    if shared_memory:
        mount_shared_memory()
    if user:
        change_user()
    # Root's Python may lie where no other user can go. Landlock bounds this right as any other.
    keep_capabilities([CAP_DAC_OVERRIDE] if user and landlock else [])
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    for ruleset in rulesets:
        call("syscall", LANDLOCK_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)


def mount_shared_memory() -> None:
    uid, gid = os.geteuid(), os.getegid()
    call("unshare", CLONE_NEWNS | CLONE_NEWIPC | (CLONE_NEWUSER if uid else 0))
    if uid:
        maps = {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)
    call("mount", b".shm", b"/dev/shm", None, MS_BIND, None)


def change_user() -> None:
    number = FIRST_USER + os.getpid()
    for folder, _, names in os.walk("."):
        for name in [".", *names]:
            os.chown(os.path.join(folder, name), number, number)
    call("prctl", PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP, 0, 0, 0)
    os.setgroups([])
    os.setgid(number)
    os.setuid(number)


def keep_capabilities(kept: list[int]) -> None:
    mask = sum(1 << capability for capability in kept)
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    call("capset", header, (ctypes.c_uint32 * 6)(mask, mask, mask))
    for capability in kept:  # So that it passes to a --command.
        call("prctl", PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0)


def call(name: str, *args: object) -> None:
    wide = [ctypes.c_ulong(arg) if isinstance(arg, int) else arg for arg in args]
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*wide):
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
