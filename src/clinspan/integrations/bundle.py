"""A tagger's model, lists and rules as bytes, for a machine that lacks their files. It holds data and no code."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from clinspan.api import load
from clinspan.errors import InputError, ModelError
from clinspan.tagger.folder import model_files
from clinspan.tagger.tagger import Tagger, pipeline_for
from clinspan.terms.storage import COMPILED_SUFFIX, encode_terms

_FORMAT = 1
_FileName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*\Z")]  # It cannot lead out of its folder.


class _Stamp(msgspec.Struct):
    format: int


class _Bundle(_Stamp):
    model: dict[_FileName, bytes] | None  # None stands for the starters, chosen by script.
    terms: list[bytes]
    force: list[bytes]
    block: list[bytes]
    rules: list[bytes]
    min_score: float
    context: bool
    label_map: dict[str, str]


def pack_tagger(
    model: str | Path | None = None,
    *,
    min_score: float = 0,
    context: bool = True,
    rules: str | Path | Sequence[str | Path] = (),
    **options: Any,
) -> bytes:
    """Takes the arguments of `clinspan.load`, and raises what it would."""
    if isinstance(model, Tagger):
        raise InputError(
            "A model travels as its files, and this is a loaded tagger. Pass the arguments that you gave clinspan.load."
        )
    if options.get("layers"):
        raise InputError("Layers belong to particular notes, and cannot travel with a model. Use clinspan.load.")
    lists = pipeline_for(load(model, min_score=min_score, context=context, rules=rules, **options), "").lists
    rule_files = [rules] if isinstance(rules, str | Path) else rules
    bundle = _Bundle(
        format=_FORMAT,
        model=None if model is None else model_files(model),
        terms=list(map(encode_terms, lists.hints)),
        force=list(map(encode_terms, lists.forced)),
        block=list(map(encode_terms, lists.blocked)),
        rules=[Path(file).read_bytes() for file in rule_files] if context else [],
        min_score=float(min_score),
        context=bool(context),
        label_map=dict(lists.label_map),
    )
    return msgspec.msgpack.encode(bundle)


def unpack_tagger(content: bytes) -> Tagger:
    try:
        if msgspec.msgpack.decode(content, type=_Stamp).format > _FORMAT:
            raise ModelError("The tagger was saved by a newer clinspan. Upgrade clinspan.")
        bundle = msgspec.msgpack.decode(content, type=_Bundle)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise ModelError("The saved tagger is damaged. Copy it again, byte for byte, or save it again.") from None
    with tempfile.TemporaryDirectory(prefix="clinspan-") as scratch:
        folder = Path(scratch)
        return load(
            None if bundle.model is None else _model_folder(folder / "model", bundle.model),
            terms=_saved(bundle.terms, folder / f"terms{COMPILED_SUFFIX}"),
            force=_saved(bundle.force, folder / f"force{COMPILED_SUFFIX}"),
            block=_saved(bundle.block, folder / f"block{COMPILED_SUFFIX}"),
            rules=_saved(bundle.rules, folder / "context.rules"),
            min_score=bundle.min_score,
            context=bundle.context,
            label_map=bundle.label_map,
        )


def _model_folder(folder: Path, files: Mapping[str, bytes]) -> Path:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def _saved(contents: Iterable[bytes], pattern: Path) -> list[Path]:
    paths = []
    for number, content in enumerate(contents, 1):
        paths.append(pattern.with_stem(f"{pattern.stem}-{number}"))
        paths[-1].write_bytes(content)
    return paths
