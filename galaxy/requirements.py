"""Print the wrappers' Conda requirements as pins for pip, so that tests can build the same environment."""

from pathlib import Path
from xml.etree import ElementTree

MACROS = Path(__file__).resolve().parents[1] / "tools" / "macros.xml"
PYPI_NAMES = {"matplotlib-base": "matplotlib", "python-isal": "isal"}

for requirement in ElementTree.parse(MACROS).iter("requirement"):
    if requirement.text != "python":
        print(f"{PYPI_NAMES.get(requirement.text, requirement.text)}=={requirement.get('version')}")
