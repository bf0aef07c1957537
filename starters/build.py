"""Rebuild the starter models and their cards. No test split is trained on.

CLINSPAN_DATA=DIR python starters/build.py [en] [zh]
"""

import argparse
import os
import random
from pathlib import Path

import msgspec
from cards import write_card
from sources import HERE, marked_up, open_corpus
from variants import with_variants

from clinspan.formats.options import TermOptions
from clinspan.recipes.loading import load_recipe
from clinspan.recipes.schema import Recipe
from clinspan.tagger.folder import STARTERS
from clinspan.terms.loading import load_terms
from clinspan.terms.sources import read_term_rows
from clinspan.training.job import train_and_save

PACKAGED = HERE.parent / "src" / "clinspan" / "tagger" / "starters"
# A note's variants repeat its features, so a feature must be met several times to earn its place in the package.
FEWEST_OCCURRENCES = {"en": 4, "zh": 4}


def starter_recipe(language: str) -> Recipe:
    recipe = load_recipe("fast")
    spelling = msgspec.structs.replace(recipe.inputs["spelling"], min_count=FEWEST_OCCURRENCES[language])
    schedule = msgspec.structs.replace(recipe.schedule, epochs=12)
    return msgspec.structs.replace(recipe, inputs=recipe.inputs | {"spelling": spelling}, schedule=schedule)


def build(language: str, data: Path, folder: Path) -> None:
    list_file = HERE / language / "terms.tsv"
    rows, chance = list(read_term_rows(list_file)), random.Random(1)
    published = open_corpus(language, data, ["train", "dev"], rows)
    written = [note for file in sorted((HERE / language / "notes").glob("*.txt")) for note in marked_up(file)]
    # The written notes are few, but they are the only ones in a hospital's style, so they get more variants.
    documents = with_variants(published, rows, int(language == "en"), chance) + with_variants(written, rows, 3, chance)
    train_and_save(documents, folder, starter_recipe(language), [load_terms(list_file, TermOptions())])
    write_card(language, data, folder, len(published), len(written), len(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=STARTERS)
    parser.add_argument("--into", type=Path, default=PACKAGED, help="the folder for the models")
    arguments = parser.parse_args()
    for name in arguments.languages:
        build(name, Path(os.environ["CLINSPAN_DATA"]), arguments.into / name)
        print((arguments.into / name / "README.md").read_text(encoding="utf-8"))
