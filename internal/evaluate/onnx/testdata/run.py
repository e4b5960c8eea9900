"""Runs the graphs that standard input lists as JSON in ONNX Runtime, and prints their outputs as JSON."""

import base64
import json
import sys

import numpy as np
import onnx
import onnxruntime


def run(file: str, inputs: dict[str, list[str]], rows: int) -> dict[str, list[object]]:
    graph = base64.b64decode(file)
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph, options)
    feed = {}
    for i in session.get_inputs():
        values = np.array(inputs[i.name], dtype=object if i.type == "tensor(string)" else np.float64)
        feed[i.name] = values.reshape(-1, rows).T if len(i.shape) == 2 else values
    outputs = session.run(None, feed)
    for count in (0, 1):
        fewer = session.run(None, {name: values[:count] for name, values in feed.items()})
        assert all(np.array_equal(a, b[:count]) for a, b in zip(fewer[:2], outputs)), count
    return {o.name: values.tolist() for o, values in zip(session.get_outputs(), outputs)}


json.dump([run(**case) for case in json.load(sys.stdin)], sys.stdout)
