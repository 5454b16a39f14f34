"""The whole graph: an input for each column, and the outputs `label` and `probabilities`."""

import json
from collections.abc import Sequence
from functools import reduce

import numpy as np
import onnx
from onnx import TensorProto, helper

from tallybayes._errors import TallybayesError
from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Array, Value
from tallybayes.export.onnx.features import Features
from tallybayes.export.onnx.graph import Graph, Tensor
from tallybayes.export.onnx.terms import evidence
from tallybayes.export.portable import Portable, check_distinct

_OUTPUTS = ("label", "probabilities")
# Those of 2022, so that runtimes which are a few years old can load the file.
_OPERATOR_SETS, _IR_VERSION = {"": 17, "ai.onnx.ml": 3}, 8


def as_onnx(model: Portable) -> bytes:
    _check_names(model)
    graph = Graph(taken=map(str, model.inputs))
    scores = _scores(model, Features(graph, model))
    scores = (scores.max(axis=1) < IMPOSSIBLE / 1e100).choose(model.log_prior, scores)
    odds = (scores - scores.max(axis=1)).apply("Exp")
    probabilities = odds.apply("Div", odds.sum(axis=1), output="probabilities")
    labels = _labels(model.classes)
    graph.apply("Gather", labels, _decision(probabilities, model), output="label")
    if graph.n_bytes() > 0.99 * 2**31:
        raise TallybayesError(
            "The model would pass 2 GB, the limit of an ONNX file. Train on fewer columns."
        )

    types = {
        name: TensorProto.STRING if own == "string" else TensorProto.DOUBLE
        for name, own in model.inputs.items()
    }
    inputs = [helper.make_tensor_value_info(str(name), types[name], ["rows", 1]) for name in types]
    outputs = [
        helper.make_tensor_value_info(
            "label", helper.np_dtype_to_tensor_dtype(labels.dtype), ["rows"]
        ),
        helper.make_tensor_value_info("probabilities", TensorProto.DOUBLE, ["rows", len(labels)]),
    ]
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "tallybayes", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*each) for each in _OPERATOR_SETS.items()],
        ir_version=_IR_VERSION,
        producer_name="tallybayes",
    )
    helper.set_model_props(exported, {"classes": json.dumps(labels.tolist())})
    onnx.checker.check_model(exported)
    return exported.SerializeToString()


def _scores(model: Portable, features: Features) -> Tensor:
    # The prior is spread over the rows at once, since no term may give any evidence.
    shape = features.cell(next(iter(model.inputs))).apply("Shape")
    scores = features.graph.apply("Expand", model.log_prior, shape)
    for term in model.terms:
        if own := evidence(term, features):
            # A vector, since runtimes fold a scalar factor into a product at single precision.
            scores += own if term.weight is None else own * np.full(len(model.classes), term.weight)
    if model.empty_log_prior is None:
        return scores
    gaps = map(features.is_missing, model.inputs)
    return reduce(lambda a, b: a.apply("And", b), gaps).choose(model.empty_log_prior, scores)


def _decision(probabilities: Tensor, model: Portable) -> Tensor:
    """The position of the class of least risk. A class's gain is 1 less its risk."""
    gains = probabilities
    if model.costs:
        true, decided, extra = map(np.array, zip(*model.costs, strict=True))
        losses = np.zeros((len(true), len(model.classes)))
        losses[np.arange(len(true)), decided] = extra
        gains -= probabilities.apply("Gather", true, axis=1) @ losses
    return gains.apply("ArgMax", axis=1, keepdims=0)


def _labels(classes: Sequence[Value]) -> Array:
    """Put the labels in one type: strings, unless they are all numbers or all booleans."""
    labels = np.array(classes) if len(set(map(type, classes))) == 1 else np.array([], object)
    return labels if labels.dtype.kind in "bif" else np.array(list(map(str, classes)), object)


def _check_names(model: Portable) -> None:
    if not model.inputs:
        raise TallybayesError("The model reads no column, so it has no graph. Use its prior.")
    check_distinct(model.inputs, str, "The columns", "type")
    for name in map(str, model.inputs):
        if name in ("", *_OUTPUTS):
            raise TallybayesError(
                f"In ONNX an input cannot be named {name!r}, since the outputs are "
                f"{' and '.join(map(repr, _OUTPUTS))} and a name may not be empty. Rename the "
                "column and train again, or export to 'python'."
            )
