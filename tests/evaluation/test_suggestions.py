from clinspan.evaluation.mistakes import mistakes_in
from clinspan.evaluation.suggestions import terms_to_block, terms_to_force


def suggested(terms_to, report):
    return terms_to(report.pairs, [mistake for pair in report.pairs for mistake in mistakes_in(*pair)])


def test_a_forced_term_must_fix_more_than_it_breaks(report_of):
    report = report_of(
        ("[cane|x], [Cane|x], [cane|x], sugar cane", "cane, Cane, cane, sugar cane"),
        ("[cold|x], cold water", "cold, cold water"),
        ("[pain|x], [pain|x], [chest pain|x]", "pain, pain, [chest pain|x]"),
        ("无[胸痛|y]，[胸痛|y]，[胸痛|y]，[胸痛|y]", "无胸痛，胸[痛|y]，[胸痛|x]，[胸痛|y]"),
    )
    assert suggested(terms_to_force, report) == [("胸痛", "y", 3, 0), ("cane", "x", 3, 1)]


def test_a_blocked_term_must_not_cost_more_gold_than_it_saves(report_of):
    report = report_of(
        ("stable, stable, [stable angina|x]", "[stable|x], [stable|y], [stable angina|x]"),
        ("cold, [cold|x]", "[cold|x], cold"),
    )
    assert suggested(terms_to_block, report) == [("stable", "x", 2, 0)]
