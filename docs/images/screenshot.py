"""Draw notes.png from what the starter models find. Needs playwright, chromium on PATH and a Chinese font.

python docs/images/screenshot.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import clinspan

HERE = Path(__file__).resolve().parent
NOTES = {
    "clinic-0412": (
        "Known heart failure, now with shortness of breath. She denies fever.\n"
        "Mother had breast cancer. Pulmonary embolism cannot be ruled out.\n"
        "Continue metoprolol, start heparin and obtain a CT angiogram."
    ),
    "住院-0318": "上腹痛2天，无发热。5年前行阑尾切除术。\n血淀粉酶升高，诊断为急性胰腺炎，不除外胆囊结石。",
}

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    notes, report = Path(scratch, "notes.jsonl"), Path(scratch, "notes.html")
    clinspan.write([clinspan.Document(name, text) for name, text in NOTES.items()], notes)
    terms = HERE.parent.parent / "examples" / "cohort" / "terms.csv"
    subprocess.run([sys.executable, "-m", "clinspan", "tag", notes, "--terms", terms, "-o", report], check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 920, "height": 800}, device_scale_factor=1.5)
    page.goto(report.as_uri())
    top, bottom = (page.locator(part).bounding_box()["y"] for part in ("article >> nth=0", "footer"))
    page.screenshot(path=HERE / "notes.png", clip={"x": 11, "y": top - 15, "width": 898, "height": bottom - top + 6})
