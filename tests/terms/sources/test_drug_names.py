import pytest

from clinspan.terms.sources.drug_names import reduce_to_names


@pytest.mark.parametrize(
    ("product", "names"),
    [
        ("Metformin HCl 500 mg tab", "Metformin"),
        ("METFORMIN ER 500MG TABLETS", "METFORMIN"),
        ("metFORMIN (GLUCOPHAGE XR) tablet, 1,000 mg", "metFORMIN|GLUCOPHAGE"),
        ("24 HR metoprolol succinate 25 MG Extended Release Oral Tablet [Toprol]", "metoprolol|Toprol"),
        ("Amoxicillin 875 MG / Clavulanate 125 MG Oral Tablet", "Amoxicillin / Clavulanate"),
        ("amoxicillin-clavulanate 875-125 mg per tablet", "amoxicillin-clavulanate"),
        ("Amoxicillin 250 mg/5 mL susp", "Amoxicillin"),
        ("Warfarin Sodium Tablets, USP", "Warfarin"),
        ("Atorvastatin (as calcium) 10mg", "Atorvastatin"),
        ("Insulin glargine 100 units/mL pen", "Insulin glargine"),
        ("Dexamethasone sodium phosphate 4 mg/mL inj", "Dexamethasone"),
        ("Potassium chloride 20 mEq ER tab", "Potassium chloride"),
        ("0.9% Sodium Chloride Injection", "Sodium Chloride"),
        ("Ferrous sulfate 325 mg", "Ferrous sulfate"),
        ("Vitamin B12 1000 mcg tab", "Vitamin B12"),
        ("Vitamin B 12 1000 mcg", "Vitamin B 12"),
        ("Humulin 70/30 100 units/mL vial", "Humulin 70/30"),
        ("Albumin (human) 5% soln", "Albumin"),
        ("Tab. Paracetamol 500mg", "Paracetamol"),
        ("5-fluorouracil", "5-fluorouracil"),
        ("(S)-ketamine", "(S)-ketamine"),
        ("500 mg", "500 mg"),
        ("盐酸二甲双胍缓释片 0.5g*20片", "二甲双胍"),
        ("注射用头孢曲松钠（罗氏芬）1g", "头孢曲松|罗氏芬"),
        ("0.9%氯化钠注射液", "氯化钠"),
        ("★阿司匹林肠溶片（拜阿司匹灵）", "阿司匹林|拜阿司匹灵"),
        ("*Metformin 500mg", "Metformin"),
        ("硝苯地平控释片【拜新同】30mg", "硝苯地平|拜新同"),
        ("氯吡格雷片(薄膜衣)(自费)(某某制药)", "氯吡格雷"),
        ("硫酸镁注射液", "硫酸镁"),
        ("硫酸亚铁片", "硫酸亚铁"),
        ("碳酸氢钠片", "碳酸氢钠"),
    ],
)
def test_a_product_becomes_its_names(product, names):
    assert reduce_to_names(product) == names.split("|")
