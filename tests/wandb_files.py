"""Reads offline wandb runs back from the files that `wandb sync` would send."""

import json
import struct
from types import SimpleNamespace

from wandb.proto import wandb_internal_pb2

BLOCK, HEADER = 32768, 7


def records(path):
    """The file is a LevelDB log: blocks of chunks, where a record may span several chunks."""
    data, at, pending = path.read_bytes(), HEADER, b""
    while at + HEADER <= len(data):
        if BLOCK - at % BLOCK < HEADER:
            at += BLOCK - at % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", data, at)
        pending += data[at + HEADER : at + HEADER + length]
        at += HEADER + length
        if kind in (1, 4):  # whole, or last
            yield wandb_internal_pb2.Record.FromString(pending)
            pending = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def read_runs(folder):
    runs = []
    for path in sorted(folder.glob("wandb/offline-run-*/run-*.wandb*")):
        found = list(records(path))
        run = next(record.run for record in found if record.HasField("run"))
        history = [values(record.history.item) for record in found if record.HasField("history")]
        summary = {k: v for r in found if r.HasField("summary") for k, v in values(r.summary.update).items()}
        files = path.parent / "files"
        runs.append(
            SimpleNamespace(
                id=run.run_id,
                record=run,
                records=found,
                config=values(run.config.update),
                history=history,
                summary=summary,
                files=files,
            )
        )
    return runs
