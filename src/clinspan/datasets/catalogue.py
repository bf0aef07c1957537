"""The open corpora and term sources that `clinspan data get` knows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import NamedTuple

from clinspan.errors import InputError


class PublishedFile(NamedTuple):
    path: str  # In the data folder.
    url: str
    sha256: str


@dataclass(frozen=True)
class Dataset:
    summary: str
    credit: str = ""
    terms_of_use: str = ""
    prefixes: tuple[str, ...] = ()  # Of its files' paths.
    needs: tuple[str, ...] = ()
    splits: Mapping[str, str] = field(default_factory=dict)  # A benchmark's, each with its file or folder.
    labels: Mapping[str, str] | None = None  # The labels that a benchmark keeps, with their new names.
    term_list: str | None = None  # The language of the list that is compiled from `needs`.

    def files(self) -> list[PublishedFile]:
        return [file for file in published_files() if file.path.startswith(self.prefixes)]


def published_files() -> list[PublishedFile]:
    _, *lines = files(__package__).joinpath("sources.tsv").read_text(encoding="utf-8").splitlines()
    return [PublishedFile(*line.split("\t")) for line in lines]


def _splits(pattern: str, *names: str) -> dict[str, str]:
    return {split: pattern.format(name) for split, name in zip(("train", "dev", "test"), names, strict=True)}


def _term_source(summary: str, credit: str, terms_of_use: str, *names: str) -> Dataset:
    return Dataset(summary, credit, terms_of_use, tuple(f"terms/sources/{name}" for name in names))


DATASETS = {
    "ncbi-disease": Dataset(
        "benchmark: diseases in abstracts",
        "Doğan, Leaman and Lu",
        "US public domain",
        ("corpora/ncbi-disease/",),
        splits=_splits("corpora/ncbi-disease/NCBI{}set_corpus.txt", "train", "develop", "test"),
        labels=dict.fromkeys(["SpecificDisease", "DiseaseClass", "Modifier", "CompositeMention"], "Disease"),
    ),
    "bc5cdr": Dataset(
        "benchmark: chemicals and diseases in abstracts",
        "Li et al., BioCreative V",
        "US public domain",
        ("corpora/bc5cdr/",),
        splits=_splits("corpora/bc5cdr/CDR_{}Set.PubTator.txt", "Training", "Development", "Test"),
    ),
    "maccrobat": Dataset(
        "benchmark: clinical case reports",
        "Caufield et al.",
        "CC BY 4.0, as third parties state it",
        ("corpora/maccrobat/",),
        splits=_splits("corpora/maccrobat/{}", "train", "dev", "test"),
        labels={
            "Sign_symptom": "problem",
            "Disease_disorder": "problem",
            "Medication": "treatment",
            "Therapeutic_procedure": "treatment",
            "Diagnostic_procedure": "test",
            "Biological_structure": "body",
        },
    ),
    "cmedqaner": Dataset(
        "benchmark: Chinese medical questions and answers",
        "Zhang et al., ChineseBLUE",
        "Apache-2.0; its README says that it is meant for research",
        ("corpora/cmedqaner/",),
        splits=_splits("corpora/cmedqaner/{}.txt", "train", "dev", "test"),
    ),
    "medmentions": Dataset("corpus: UMLS types in abstracts", "Mohan and Li", "CC0", ("corpora/medmentions/",)),
    "aci-bench": Dataset("unlabelled visit notes", "Yim et al.", "CC BY 4.0", ("unlabelled/aci-bench/",)),
    "disease-ontology": _term_source(
        "terms: diseases",
        "the Human Disease Ontology",
        "CC0; the 2016 doid.obo is CC BY 3.0",
        "HumanDO.tsv",
        "NCIthesaurus.obo",
        "doid.obo",
    ),
    "symptom-ontology": _term_source("terms: symptoms", "the Symptom Ontology", "CC0", "symp.obo"),
    "mesh": _term_source("terms: MeSH 2015 headings", "NLM, by way of dhimmel/mesh", "CC0", "mesh-tree-numbers.tsv"),
    "drugbank": _term_source("terms: drugs", "the DrugBank vocabulary", "CC0", "drugbank vocabulary.csv"),
    "maxo": _term_source("terms: procedures", "the Medical Action Ontology", "CC BY 4.0", "maxo-base.obo"),
    "cmo": _term_source("terms: tests", "the Clinical Measurement Ontology", "CC BY 4.0", "clinical_measurement.obo"),
    "thuocl": _term_source("terms: Chinese medical words", "THUOCL", "MIT", "THUOCL_medical.txt"),
    "icd-zh": _term_source(
        "terms: ICD-10 and ICD-9-CM-3 in Chinese",
        "OpenDRG",
        "Apache-2.0, which is the repackager's licence",
        "ZD_INFO.dat",
        "SS_INFO.dat",
    ),
    "kag-body": _term_source("terms: Chinese body parts", "OpenSPG KAG", "Apache-2.0", "HumanBodyPart.csv"),
    "terms-en": Dataset(
        "terms/en.tsv, from the six English term sources",
        needs=("disease-ontology", "symptom-ontology", "mesh", "drugbank", "maxo", "cmo"),
        term_list="en",
    ),
    "terms-zh": Dataset(
        "terms/zh.tsv, from the three Chinese term sources", needs=("thuocl", "icd-zh", "kag-body"), term_list="zh"
    ),
}


def resolve(names: list[str]) -> list[str]:
    """The named datasets, each once and after those that it needs. "all" names every one."""
    resolved: list[str] = []
    for given in names:
        name = given.lower().replace("_", "-")
        if name != "all" and name not in DATASETS:
            raise InputError(f"There is no dataset {given}. Choose from {', '.join(DATASETS)}, or all.")
        resolved += DATASETS if name == "all" else [*DATASETS[name].needs, name]
    return list(dict.fromkeys(resolved))
