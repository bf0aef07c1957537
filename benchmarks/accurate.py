"""Train the accurate recipe on each benchmark, with one seed, and score it.

CLINSPAN_DATA=DIR python benchmarks/accurate.py [BENCHMARK...] [--split dev|test] [--recipe FILE]
"""

import argparse
import time
import warnings

from corpora import DATA, LANGUAGES, RUNS, notes

import clinspan

_DEV_NOTES = 100  # Enough to calibrate on, and BERT is slow.

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", nargs="*", default=list(LANGUAGES))
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--recipe", default="accurate")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", clinspan.ClinspanWarning)
    for name in arguments.benchmarks:
        terms, dev = DATA / "terms" / f"{LANGUAGES[name]}.tsv", notes(name, "dev")[:_DEV_NOTES]
        began, gold = time.process_time(), notes(name, arguments.split)
        tagger = clinspan.train(
            notes(name, "train"), RUNS / f"{name}-accurate", dev=dev, recipe=arguments.recipe, terms=terms
        )
        trained, report = time.process_time(), clinspan.evaluate(gold, tagger)
        rate = sum(len(note.text) for note in gold) / (time.process_time() - trained)
        print(
            f"{name}, {arguments.split}: strict F1 {100 * report.strict.micro.f1:.2f}, "
            f"calibration error {report.calibration_error:.3f}, {(trained - began) / 60:.1f} minutes to train, "
            f"{rate:,.0f} characters a second",
            flush=True,
        )
