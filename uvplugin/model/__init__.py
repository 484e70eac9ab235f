"""Locates the packaged model files, and opens any network. See docs/model-card.md."""

from pathlib import Path

import onnxruntime

from uvplugin.errors import InputError

PACKAGED = Path(__file__).parent
BANK_FILE = "bank.npz"

onnxruntime.disable_telemetry_events()  # for a host that had loaded it already


def open_network(path: Path) -> onnxruntime.InferenceSession:
    """A session that runs on the caller's thread, and that threads may share."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # lengths never repeat
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no narrower common base
        raise InputError(f"{path}: expected an ONNX model: {error}".splitlines()[0]) from error
