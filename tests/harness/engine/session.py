"""Runs ClickHouse from a chdb-core wheel, which works only through its Python module.

    session.py FOLDER CONNECTION

FOLDER is where the wheel is installed. Each query on stdin is its size in
decimal, a line break and its bytes. An answer on stdout is framed alike, with
"ok" or "error" before the size.
"""

import os
import sys


def answer(status: str, body: bytes) -> None:
    sys.stdout.buffer.write(f"{status} {len(body)}\n".encode() + body)
    sys.stdout.buffer.flush()


def main(folder: str, connection_string: str) -> None:
    sys.path.insert(0, folder)
    from chdb import _chdb

    connection = _chdb.connect(connection_string)
    while size := sys.stdin.buffer.readline():
        query: str = sys.stdin.buffer.read(int(size)).decode()
        try:
            answer("ok", connection.query(query, "TSVRaw").bytes())
        except RuntimeError as error:
            answer("error", str(error).encode())
    # The library's destructors can hang a normal exit.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
