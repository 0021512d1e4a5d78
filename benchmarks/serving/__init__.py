"""Dogbone over HTTP. Linux only: each server is held to one core, and the load comes from another."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchmarks.harness import Result


def measure() -> list["Result"]:
    # The peers' processes import this package too, and MLServer's environment lacks what these need.
    from benchmarks.serving import process, tables

    return [*process.measure(), *tables.measure()]
