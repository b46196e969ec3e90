"""The one build step that setup.cfg cannot state: the manual's examples go into the wheel."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithExamples(build_py):
    def run(self) -> None:
        super().run()
        for folder in () if self.editable_mode else ("assets", "configs"):
            target = Path(self.build_lib, "spacy_nlpext", "examples", folder)
            ignore = shutil.ignore_patterns("downloads")
            shutil.copytree(folder, target, ignore=ignore, dirs_exist_ok=True)


setup(cmdclass={"build_py": BuildWithExamples})
