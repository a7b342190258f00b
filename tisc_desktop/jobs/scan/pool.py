"""Moved to `jobs.workers`."""

from tisc_desktop.jobs.workers import core_count

__all__ = ["core_count"]
