"""The recipe for everything in ``uvplugin/model``. See docs/training.md."""

import uvplugin.model  # noqa: F401  (turns onnxruntime's telemetry off before anything loads it)
