"""Export an encoder to ONNX."""

import logging
import warnings

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from clinspan.recipes.schema import Recipe
from clinspan.training.encoders import Encoder


def export_graph(encoder: Encoder, recipe: Recipe) -> bytes:
    fewest = 2 * encoder.reach + 2
    examples = tuple(torch.zeros(fewest + 7, given.width) for given in recipe.inputs.values())
    rows = torch.export.Dim("rows", min=fewest)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about torch's own internals.
        program = torch.onnx.export(
            encoder.eval(),
            examples,
            input_names=list(recipe.inputs),
            output_names=["scores"],
            dynamic_shapes=(tuple({0: rows} for _ in examples),),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    for value in (value for node in program.model.graph for value in node.outputs):
        if value.name in recipe.inputs:  # A recipe may call an input "scores" or "add", as the exporter does its own.
            value.name = f"{value.name}.result"
    ClearMetadataAndDocStringPass()(program.model)  # It holds stack traces, with this machine's paths.
    graph: bytes = program.model_proto.SerializeToString(deterministic=True)
    return graph
