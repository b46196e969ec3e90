"""Installs the built wheel into a new environment with no torch, and uses it outside the clone.

Usage: python -m scripts.smoke [oldest] [newest]

``oldest`` takes the lowest version of each dependency that setup.cfg allows.
"""

import configparser
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
USE = """
import importlib.util
import spacy
from spacy_nlpext import Segmenter

assert importlib.util.find_spec("torch") is None
assert Segmenter.default().cut("研究生命的起源") == ["研究", "生命", "的", "起源"]
nlp = spacy.load("reviews")
nlp.add_pipe("nlpext_dates")
doc = nlp("An excellent phone, and I love it. I paid $20.")
assert max(doc.cats, key=doc.cats.get) == "positive", doc.cats
assert "$20" in [span.text for group in doc.spans.values() for span in group]
"""


def lowest_versions() -> list[str]:
    """Return a pin for each dependency that has a lower bound."""
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    bounds = re.findall(r"^([\w.-]+)>=([\d.]+)", config["options"]["install_requires"], re.M)
    return [f"{name}=={version}" for name, version in bounds]


def smoke_test(wheel: Path, pins: list[str], folder: Path) -> None:
    def run(*arguments: object) -> None:
        subprocess.run([folder / "env/bin/python", "-I", *arguments], cwd=folder, check=True)

    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    run("-m", "pip", "install", "--quiet", "--no-compile", wheel, *pins)
    nlpext = "-m", "spacy_nlpext"
    run(*nlpext, "examples")
    run(
        *nlpext,
        "train",
        "textcat",
        "assets/textcat/reviews.csv",
        "--encoder",
        "none",
        "-o",
        "reviews",
    )
    run("-c", USE)


def main(choices: list[str]) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # The wheel is built from the source archive, so that both are tested.
        subprocess.run([sys.executable, "-m", "build", "--quiet", "-o", folder, ROOT], check=True)
        (wheel,) = folder.glob("*.whl")
        for choice in choices:
            (folder / choice).mkdir()
            smoke_test(wheel, {"oldest": lowest_versions(), "newest": []}[choice], folder / choice)
            print(f"The wheel works with the {choice} versions.")


if __name__ == "__main__":
    main(sys.argv[1:] or ["oldest", "newest"])
