"""Install api/, services/ and workers/ under `entropick`. All else is in pyproject.toml.

The links in entropick/ serve editors and checkers. A build does not rely on them, because a zip archive has none.
"""

from setuptools import find_packages, setup

FOLDERS = ("api", "services", "workers")

in_folders = [f"entropick.{name}" for name in find_packages(include=[f"{folder}*" for folder in FOLDERS])]
setup(
    packages=sorted({*find_packages(include=["entropick*"]), *in_folders}),
    package_dir={"entropick": "entropick"} | {f"entropick.{folder}": folder for folder in FOLDERS},
)
