"""The one streaming reader of users' files."""

from equisolve.records.reader import Layout, read_records
from equisolve.records.record import Record

__all__ = ["Layout", "Record", "read_records"]
