"""Hash everything but the notes that decides a run's results."""

import dataclasses
import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import msgspec

from clinspan.formats.run_manifest import Resource, Setup, file_sha256
from clinspan.tagger.folder import STARTERS, model_sha256
from clinspan.tagger.settings import TaggerSettings
from clinspan.terms.sources.siblings import find_in_folder

_HASHED_APART = ("model", "hints", "forced", "blocked", "rules", "layers")
# Files that a vocabulary's reader opens beside the one that was named.
_COMPANIONS = {"concept": "CONCEPT_SYNONYM.csv", "mrconso": "MRSTY.RRF"}


def describe(settings: TaggerSettings) -> Setup:
    names = STARTERS if settings.model is None else [settings.model]
    models = [Resource("model", str(name), model_sha256(name)) for name in names]
    roles = {"terms": settings.hints, "force": settings.forced, "block": settings.blocked, "rules": settings.rules}
    lists = [
        Resource(role, str(file), file_sha256(file))
        for role, sources in roles.items()
        for source in sources
        for file in _files_of(Path(str(source)))
    ]
    lists += [
        Resource("layer", str(number), hashlib.sha256(msgspec.json.encode(layer)).hexdigest())
        for number, layer in enumerate(settings.layers, 1)
    ]
    rest = {f.name: getattr(settings, f.name) for f in dataclasses.fields(settings) if f.name not in _HASHED_APART}
    return Setup(version("clinspan"), models, lists, msgspec.json.decode(msgspec.json.encode(rest, enc_hook=str)))


def _files_of(source: Path) -> Iterable[Path]:
    if source.is_dir():
        return sorted(path for path in source.iterdir() if path.is_file() and not path.name.startswith("."))
    companions = [name for start, name in _COMPANIONS.items() if source.name.lower().startswith(start)]
    return [source, *filter(None, (find_in_folder(source.parent, name) for name in companions))]
