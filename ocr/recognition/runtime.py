"""The one place that talks to ONNX Runtime."""

import os
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads

import onnxruntime

Device = Literal["cpu", "cuda"]
Array = NDArray[Any]

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class Network:
    """A loaded model with one input. Each run uses only the thread that calls it."""

    def __init__(self, path: Path, device: Device = "cpu") -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = (
            False  # a plan is kept per input shape, and shapes rarely recur
        )
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, [PROVIDERS[device]])
        self._input = self._session.get_inputs()[0].name
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Array) -> list[Array]:
        return list(self._session.run(None, {self._input: batch}))
