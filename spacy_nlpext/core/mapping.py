"""Memory-mapping a model's file, so that a writer to that file cannot kill the process.

``cp new old`` truncates ``old``, and reading a truncated mapping raises SIGBUS. On Linux a mapped
file is therefore held under a read lease (see ``fcntl(2)``): a writer waits until a watcher thread
has moved the pages into private memory, at the same address. Windows refuses such a writer itself.
A file that can be written and cannot be leased (another user's, or on macOS) is read whole.
"""

import ctypes
import mmap
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import __version__
from .paths import PathLike

if sys.platform == "linux":
    import fcntl

#: Smaller files are read whole: mapping gains nothing, and would keep the file open.
MIN_MAPPED_BYTES = 1 << 24
_POLL_SECONDS = 0.2
_MREMAP_MAYMOVE, _MREMAP_FIXED = 1, 2
# A file's times advance in ticks, so one this new could change again and keep its times.
_MIN_AGE_NS = 20_000_000


def map_file(path: PathLike) -> mmap.mmap | bytearray:
    """Return a file's bytes, which stay as they are whatever is later done to the file.

    They are writable, as kernels expect, and a write never reaches the file. A large file is
    mapped copy-on-write, in constant time, and shared between processes.
    """
    with open(path, "rb") as file:
        descriptor = file.fileno()
        if os.fstat(descriptor).st_size >= MIN_MAPPED_BYTES:
            lease = _take_lease(descriptor)
            if lease is not None or _is_read_only(descriptor):
                try:
                    mapped = mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY)
                except BaseException:
                    if lease is not None:
                        os.close(lease)
                    raise
                if lease is not None:
                    _watcher.watch(lease, mapped)
                return mapped
        buffer = bytearray(os.fstat(descriptor).st_size)
        buffer[file.readinto(buffer) :] = file.read()  # a pipe's size is 0
        return buffer


@contextmanager
def verification(path: PathLike) -> Iterator[bool]:
    """Give whether a large file has been through such a block before, unchanged and without error.

    Checks that read the whole file then need not be repeated. The note of it is in the user's
    cache, and holds the file's inode change time, which every write advances.
    """
    status = os.stat(path)
    if status.st_size < MIN_MAPPED_BYTES:
        yield False
        return
    stamp = _stamp(status)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    note = Path(cache, "spacy-nlpext", "verified", f"{status.st_dev}-{status.st_ino}")
    try:
        is_verified = note.read_bytes() == stamp
    except OSError:
        is_verified = False
    yield is_verified
    if not is_verified and time.time_ns() - status.st_ctime_ns > _MIN_AGE_NS:
        with suppress(OSError):
            if _stamp(os.stat(path)) == stamp:
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_bytes(stamp)


def _stamp(status: os.stat_result) -> bytes:
    times = status.st_mtime_ns, status.st_ctime_ns
    return repr((__version__, status.st_dev, status.st_ino, status.st_size, *times)).encode()


def _is_read_only(descriptor: int) -> bool:
    """Say whether an open file is safe from truncation without a lease."""
    if sys.platform == "win32":
        return True
    on_read_only_disk = os.fstatvfs(descriptor).f_flag & os.ST_RDONLY
    return bool(on_read_only_disk) or not os.fstat(descriptor).st_mode & 0o222


def _take_lease(descriptor: int) -> int | None:
    """Return a new descriptor that holds a read lease on an open file, if one is granted."""
    if sys.platform != "linux":
        return None
    try:
        lease = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        # The watcher polls. Until the owner is cleared, the signal is one that is ignored.
        fcntl.fcntl(lease, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(lease, fcntl.F_SETOWN, 0)
    except OSError:
        os.close(lease)
        return None
    return lease


def _detach(mapped: mmap.mmap) -> None:
    """Put a private copy in the place of a mapping, in one step for the threads that read it."""
    libc = ctypes.CDLL(None, use_errno=True)
    pointer, size, integer = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    libc.mmap.argtypes = [pointer, size, integer, integer, integer, ctypes.c_long]
    libc.mremap.argtypes = [pointer, size, size, integer, pointer]
    libc.mmap.restype = libc.mremap.restype = ctypes.c_ssize_t
    first_byte = ctypes.c_char.from_buffer(mapped)  # while this lives, the mapping cannot close
    address, length = ctypes.addressof(first_byte), len(mapped)
    private = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    copy = libc.mmap(None, length, mmap.PROT_READ | mmap.PROT_WRITE, private, -1, 0)
    if copy != -1:
        ctypes.memmove(copy, address, length)
        copy = libc.mremap(copy, length, length, _MREMAP_MAYMOVE | _MREMAP_FIXED, address)
    if copy == -1:
        raise MemoryError("a mapped model's file is being written, and the model fits no memory")


class _LeaseWatcher:
    """Detaches each mapping whose file a writer waits for. Its thread ends with the last one."""

    def __init__(self) -> None:
        self._mappings: dict[int, weakref.ref[mmap.mmap]] = {}
        self._lock = threading.Lock()
        self._is_running = self._follows_forks = False

    def watch(self, lease: int, mapped: mmap.mmap) -> None:
        with self._lock:
            self._mappings[lease] = weakref.ref(mapped)
            if not self._follows_forks:
                self._follows_forks = True
                os.register_at_fork(after_in_child=self._after_fork)
            if not self._is_running:
                self._is_running = True
                threading.Thread(target=self._run, name="nlpext-leases", daemon=True).start()

    def _run(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            for lease in list(self._mappings):
                self._release_if_due(lease)
            with self._lock:
                if not self._mappings:
                    self._is_running = False
                    return

    def _release_if_due(self, lease: int) -> None:
        mapped = self._mappings[lease]()
        if mapped is not None and not mapped.closed:
            if fcntl.fcntl(lease, fcntl.F_GETLEASE) == fcntl.F_RDLCK:
                return
            _detach(mapped)
        del self._mappings[lease]
        os.close(lease)

    def _after_fork(self) -> None:
        """A child has the mappings but not the thread, and needs leases of its own."""
        inherited, self._mappings = self._mappings, {}
        self._lock, self._is_running = threading.Lock(), False
        for lease, reference in inherited.items():
            if (mapped := reference()) is not None and not mapped.closed:
                if (own := _take_lease(lease)) is not None:
                    self.watch(own, mapped)
                elif not _is_read_only(lease):
                    _detach(mapped)
            os.close(lease)


_watcher = _LeaseWatcher()
