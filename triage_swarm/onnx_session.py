"""The one place where ONNX Runtime is loaded, so that its telemetry is always off."""

import os
from pathlib import Path
from typing import Any


def open_session(graph: Path, threads: int) -> Any:
    # The import itself stores a device id and contacts Microsoft, unless this is set first.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # For a host program that had imported it already.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def usable_cores() -> int:
    """Left alone, ONNX Runtime starts a thread on every core, also those this process may not use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
