"""A process for large bodies, whose parsing would hold the server's interpreter lock for seconds."""

import io
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from app.exchange import Handler, Head, Reply, Target
from models.catalog import Catalog
from models.errors import DogboneError
from models.limits import Limits
from models.tasks import get_task

# Connection.recv_bytes is slow on one huge message, so bodies cross in pieces.
_PIECE_BYTES = 2**20


@dataclass(frozen=True)
class _Order:
    handler: Handler
    task: str
    operation: str
    reference: str | None
    faults: Sequence[str]
    head: Head


class JobProcess:
    """Starts when first needed, and again after a crash, which costs only the request that it held."""

    def __init__(self, model_dir: Path, limits: Limits) -> None:
        self._arguments = model_dir, limits
        self._running: tuple[BaseProcess, Connection] | None = None

    def run(self, handler: Handler, target: Target, head: Head, pieces: list[bytes]) -> Reply:
        """Blocks. Raises EOFError or OSError if the process dies."""
        connection = self._connect()
        reference = f"{target.loaded.name}@{target.loaded.version}" if target.loaded else None
        connection.send(_Order(handler, target.task, target.operation.name, reference, target.faults, head))
        _send_pieces(connection, pieces)
        reply: Reply | Exception = connection.recv()
        if isinstance(reply, Exception):
            raise reply
        return replace(reply, body=_receive_pieces(connection))

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            connection.close()
            process.kill()
            process.join()
            self._running = None

    def _connect(self) -> Connection:
        if self._running is None or not self._running[0].is_alive():
            self.stop()
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, *self._arguments), name="dogbone-job")
            process.start()
            theirs.close()
            self._running = process, ours
        return self._running[1]


def _send_pieces(connection: Connection, pieces: list[bytes]) -> None:
    """Empties `pieces` as it goes, so that a body is not held on both sides."""
    pieces.reverse()
    while pieces:
        piece = pieces.pop()
        for start in range(0, len(piece), _PIECE_BYTES):
            connection.send_bytes(piece, start, min(_PIECE_BYTES, len(piece) - start))
    connection.send_bytes(b"")


def _receive_pieces(connection: Connection) -> bytes:
    whole = io.BytesIO()  # Grows in place, where a join would hold everything twice.
    whole.writelines(iter(connection.recv_bytes, b""))
    return whole.getvalue()


def _serve(connection: Connection, model_dir: Path, limits: Limits) -> None:
    # A signal to the whole group must let the server finish its requests; it stops this process itself.
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    catalog = Catalog(model_dir)
    while True:
        try:
            _serve_one(connection, catalog, limits)
        except (EOFError, ConnectionError):
            return


def _serve_one(connection: Connection, catalog: Catalog, limits: Limits) -> None:
    order: _Order = connection.recv()
    body = _receive_pieces(connection)
    try:
        task = get_task(order.task)
        loaded = catalog.get(task, order.reference)[0] if order.reference else None
        target = Target(task.name, task.operation(order.operation), loaded, order.faults)
        reply = order.handler(target, order.head, body, limits)
    except DogboneError as error:
        connection.send(error)
    except MemoryError:
        connection.send(MemoryError())
    except Exception:
        connection.send(RuntimeError(traceback.format_exc()))
    else:
        connection.send(replace(reply, body=b""))
        _send_pieces(connection, [reply.body])


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
