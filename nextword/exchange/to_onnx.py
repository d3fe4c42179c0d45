"""A model as an ONNX graph, on ONNX's own recurrent operators, with the state in and out."""

import json
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from nextword.exchange.to_torch import stacked
from nextword.models.model import Model
from nextword.network.parameters import CELLS, output_table

MARK = b"\x12\x08nextword"  # the producer's name, as protobuf writes it
_GATES = {
    "lstm": ("input", "output", "forget", "candidate"),
    "gru": ("update", "reset", "candidate"),
    "rnn": ("hidden",),
}
_OPSET, _IR_VERSION = 17, 8


def graph(model: Model) -> bytes:
    shape, parameters = model.architecture, model.parameters
    states, layers = CELLS[shape.cell].state, range(1, shape.layers + 1)
    constants = {
        "embedding": parameters["embedding"],
        "table": parameters[output_table(parameters)].T,
        "bias": parameters["output_bias"],
        "direction_axis": np.array([1], np.int64),
    }
    nodes: list[NodeProto] = []

    def add(operator: str, inputs: list[str], *outputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs[0]

    x = add("Gather", ["embedding", "ids"], "vectors")
    for name in states:
        add("Split", [name], *(f"{name}{n}" for n in layers), axis=0)
    for n in layers:
        w, r, *biases = stacked(model, n, _GATES[shape.cell])
        constants |= {f"W{n}": w[None], f"R{n}": r[None], f"B{n}": np.concatenate(biases)[None]}
        inputs = [x, f"W{n}", f"R{n}", f"B{n}", "", *(f"{name}{n}" for name in states)]
        form = {"linear_before_reset": 1} if shape.cell == "gru" else {}
        ends = (f"next_{name}{n}" for name in states)
        x = add(shape.cell.upper(), inputs, f"steps{n}", *ends, hidden_size=shape.hidden, **form)
        x = add("Squeeze", [x, "direction_axis"], f"layer{n}")
    for name in states:
        add("Concat", [f"next_{name}{n}" for n in layers], f"next_{name}", axis=0)
    if shape.projection:
        constants["projection"] = parameters["projection"].T
        x = add("MatMul", [x, "projection"], "features")
    x = add("Add", [add("MatMul", [x, "table"], "products"), "bias"], "logits")
    add("LogSoftmax", [x], "log_probabilities", axis=-1)

    def state(name: str) -> ValueInfoProto:
        return helper.make_tensor_value_info(
            name, TensorProto.FLOAT, [shape.layers, "batch", shape.hidden]
        )

    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["time", "batch"])
    result = helper.make_tensor_value_info(
        "log_probabilities", TensorProto.FLOAT, ["time", "batch", len(model.outputs)]
    )
    network = helper.make_graph(
        nodes,
        "nextword",
        [ids, *map(state, states)],
        [result, *(state(f"next_{name}") for name in states)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    proto = helper.make_model(
        network,
        producer_name="nextword",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
    )
    tokenizer = model.vocabulary.tokenizer.build(model.vocabulary.ids)
    helper.set_model_props(
        proto, {"outputs": json.dumps(model.outputs), "tokenizer": tokenizer.to_str()}
    )
    return bytes(proto.SerializeToString())
