"""Export an encoder to ONNX."""

import logging
import warnings

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from clinspan.training.encoders import Encoder


def export_graph(encoder: Encoder, widths: dict[str, int]) -> bytes:
    """`widths` are those of each input's rows."""
    shape = (3, 7) if encoder.reach is None else (2 * encoder.reach + 7,)
    examples = tuple(torch.zeros(*shape, width) for width in widths.values())
    any_size = dict.fromkeys(range(len(shape)), torch.export.Dim.DYNAMIC)
    for library in ("torch.onnx", "onnxscript"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about torch's own internals.
        program = torch.onnx.export(
            encoder.eval(),
            examples,
            input_names=list(widths),
            output_names=["scores"],
            dynamic_shapes=(tuple(any_size for _ in examples),),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    for value in (value for node in program.model.graph for value in node.outputs):
        if value.name in widths:  # A recipe may call an input "scores" or "add", as the exporter does its own.
            value.name = f"{value.name}.result"
    ClearMetadataAndDocStringPass()(program.model)  # It holds stack traces, with this machine's paths.
    graph: bytes = program.model_proto.SerializeToString(deterministic=True)
    return graph
