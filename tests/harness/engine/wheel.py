"""Runs ClickHouse from an old chDB wheel, whose library needs Python's symbols.

    wheel.py LIBRARY server ARGUMENT...   clickhouse-server, until its parent exits
    wheel.py LIBRARY local ARGUMENT...    clickhouse local, on the query on stdin
"""

import ctypes
import os
import sys
import threading
import time


class Result(ctypes.Structure):
    _fields_ = [("buffer", ctypes.c_void_p), ("length", ctypes.c_size_t)]


def exit_with_parent(parent: int) -> None:
    # The server closes every descriptor that it inherits, so a pipe cannot tell.
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def avoid_orc_crash(library: ctypes.CDLL) -> None:
    # The 25.8 wheel's ORC reader allocates with glibc and asks jemalloc for the
    # block's size. jemalloc crashes on an address in a gigabyte that it has never
    # used. So keep glibc to the brk heap, and have jemalloc use that heap once.
    if not hasattr(library, "je_mallctl"):
        return
    libc = ctypes.CDLL(None)
    m_mmap_max, m_arena_max = -4, -8
    libc.mallopt(m_mmap_max, 0)
    libc.mallopt(m_arena_max, 1)
    arena, primary = ctypes.c_uint(), ctypes.c_char_p(b"primary")
    library.je_mallctl(b"arenas.create", ctypes.byref(arena), ctypes.byref(ctypes.c_size_t(4)), None, ctypes.c_size_t(0))
    library.je_mallctl(b"arena.%d.dss" % arena.value, None, None, ctypes.byref(primary), ctypes.c_size_t(8))
    library.je_mallocx(ctypes.c_size_t(1 << 20), (arena.value + 1) << 20)


def main(path: str, mode: str, *options: str) -> int:
    library = ctypes.CDLL(path)
    arguments: list[bytes] = [b"clickhouse", *map(os.fsencode, options)]
    if mode == "local":
        arguments.append(b"--query=" + sys.stdin.buffer.read())
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*arguments)

    if mode == "server":
        avoid_orc_crash(library)
        threading.Thread(target=exit_with_parent, args=(os.getppid(),), daemon=True).start()
        return int(library._Z25mainEntryClickHouseServeriPPc(len(arguments), argv))

    # A failed query prints its error on stderr.
    library.query_stable.restype = ctypes.POINTER(Result)
    result = library.query_stable(len(arguments), argv)
    if result:
        sys.stdout.buffer.write(ctypes.string_at(result[0].buffer, result[0].length))
        sys.stdout.buffer.flush()
    return 0


if __name__ == "__main__":
    # The library's destructors can hang a normal exit.
    os._exit(main(*sys.argv[1:]))
