import pytest

from clinspan.errors import InputError

HEADER = "concept_id concept_name domain_id vocabulary_id concept_class_id standard_concept concept_code"
HEADER += " valid_start_date valid_end_date invalid_reason"


def concepts(*rows):
    lines = [HEADER.split()]
    lines += [[*row[:4], "Class", "S", "1", "19700101", "20991231", "".join(row[4:])] for row in rows]
    return "".join("\t".join(cells) + "\n" for cells in lines)


CONCEPTS = concepts(
    ["11", "Gout", "Condition", "SNOMED"],
    ["12", "Dropsy", "Condition", "SNOMED", "D"],
    ["13", "Zorvatinib", "Drug", "RxNorm"],
    ["14", "Smoker", "Observation", "SNOMED"],
)
ENTRIES = [("Gout", "disease", "OMOP:11"), ("Zorvatinib", "drug", "OMOP:13")]


def test_valid_concepts_and_their_synonyms(read, tmp_path):
    synonyms = 'concept_id\tconcept_synonym_name\tlanguage_concept_id\n11\t"Podagra\t1\n12\tEdema\t1\n'
    (tmp_path / "CONCEPT_SYNONYM.csv").write_text(synonyms, "utf-8")
    assert read("CONCEPT.csv", CONCEPTS) == [*ENTRIES, ('"Podagra', "disease", "OMOP:11")]


def test_a_copy_saved_with_commas_reads_the_same(read):
    assert read("subset.csv", CONCEPTS.replace("\t", ",").replace("concept_id", "CONCEPT_ID")) == ENTRIES


def test_vocabularies_and_domains_can_be_chosen(read):
    chosen = read("CONCEPT.csv", CONCEPTS, vocabularies=("snomed",), label_map={"Observation": "x", "disease": "y"})
    assert chosen == [("Gout", "y", "OMOP:11"), ("Smoker", "x", "OMOP:14")]


def test_a_broken_row_names_its_line(read):
    with pytest.raises(InputError, match="line 6: expected 10 cells"):
        read("CONCEPT.csv", CONCEPTS + "15\tAsth")
