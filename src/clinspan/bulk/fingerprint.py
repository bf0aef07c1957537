"""Hash everything but the notes that decides a run's results."""

import dataclasses
import hashlib
from importlib.metadata import version
from pathlib import Path

import msgspec

from clinspan.formats.run_manifest import Resource, Setup, file_sha256
from clinspan.tagger.folder import STARTERS, model_sha256
from clinspan.tagger.settings import TaggerSettings
from clinspan.terms.loading import files_of_list

_HASHED_APART = ("model", "hints", "forced", "blocked", "rules", "layers")


def describe(settings: TaggerSettings) -> Setup:
    names = STARTERS if settings.model is None else [settings.model]
    models = [Resource("model", str(name), model_sha256(name)) for name in names]
    roles = {"terms": settings.hints, "force": settings.forced, "block": settings.blocked}
    lists = [
        Resource(role, str(file), file_sha256(file))
        for role, sources in roles.items()
        for source in sources
        for file in files_of_list(Path(str(source)))
    ]
    lists += [Resource("rules", str(file), file_sha256(file)) for file in settings.rules]
    lists += [
        Resource("layer", str(number), hashlib.sha256(msgspec.json.encode(layer)).hexdigest())
        for number, layer in enumerate(settings.layers, 1)
    ]
    rest = {f.name: getattr(settings, f.name) for f in dataclasses.fields(settings) if f.name not in _HASHED_APART}
    return Setup(version("clinspan"), models, lists, msgspec.json.decode(msgspec.json.encode(rest, enc_hook=str)))
