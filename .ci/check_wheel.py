"""Build the wheel and use it as a user would: in a new environment, outside the checkout, with no torch or network."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# Python imports sitecustomize at start-up, so this guards every process of the new environment.
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit("clinspan tried to use the network")

sys.addaudithook(refuse)
"""


def check(folder: Path) -> None:
    """It is installed by the manual's steps for a machine with no network."""
    quietly, wheels = ["-q", "--disable-pip-version-check"], folder / "wheels"
    subprocess.run([sys.executable, "-m", "pip", "wheel", *quietly, CHECKOUT, "--wheel-dir", wheels], check=True)
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    shutil.copytree(CHECKOUT / "examples" / "notes", folder / "notes")
    for name in ("home", "guard"):
        (folder / name).mkdir()
    (folder / "guard" / "sitecustomize.py").write_text(NO_NETWORK, encoding="utf-8")
    environment = os.environ | {"HOME": str(folder / "home"), "PYTHONPATH": str(folder / "guard"), "LC_ALL": "C"}

    def run(program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(scripts / program), *arguments]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")

    installed = run("pip", "install", *quietly, "--no-index", "--find-links", str(wheels), "clinspan")
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(folder / "home")  # pip writes there, and so may the programs whose versions it asks for.
    (folder / "home").mkdir()
    assert run("python", "-c", "import torch").returncode != 0, "the base install brought torch"
    tagged = run("clinspan", "tag", "notes", "-o", "entities.jsonl")
    assert tagged.returncode == 0, tagged.stderr
    for note in map(json.loads, (folder / "entities.jsonl").read_bytes().splitlines()):
        labels = {entity["label"] for entity in note["entities"]}
        assert labels == {"disease", "symptom", "drug", "procedure", "test", "body"}, (note["id"], labels)
        assert all(note["text"][e["start"] : e["end"]] == e["text"] for e in note["entities"]), note["id"]
    shown = run("clinspan", "tag", "notes", "-o", "notes.html")  # Its templates must be in the wheel too.
    assert shown.returncode == 0, shown.stderr
    assert not any((folder / "home").iterdir()), "tagging wrote into the home folder"
    refused = run("clinspan", "train", "entities.jsonl", "-o", "model")
    assert refused.returncode == 1 and "[train]" in refused.stderr and "Traceback" not in refused.stderr, refused.stderr


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
    print("The wheel tags both languages without torch: passed")
