"""Find and read a recipe."""

import tomllib
from pathlib import Path

import msgspec

from clinspan.errors import InputError
from clinspan.recipes.schema import Recipe

_BUILT_IN = Path(__file__).parent


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_recipe(name_or_file: str | Path) -> Recipe:
    path = _BUILT_IN / f"{name_or_file}.toml" if name_or_file in recipe_names() else Path(name_or_file)
    if not path.is_file():
        raise InputError(
            f"There is no recipe {name_or_file}. Give a TOML file, or one of: {', '.join(recipe_names())}."
        )
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Recipe)
    except UnicodeDecodeError:
        raise InputError(f"The recipe {path} is not UTF-8. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"The recipe {path} cannot be used: {error}. Compare it with docs/recipes.md.") from None
