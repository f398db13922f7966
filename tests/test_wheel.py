import shutil
import subprocess
import sys
import zipfile

from tests import ROOT

PACKAGES = ("assets", "components", "core", "pages")


def test_the_wheel_carries_every_page_template_and_asset(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("app.py", "cli.py", "throughline.py", "pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-c", "from setuptools import build_meta; build_meta.build_wheel('..')"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert expected | {"app.py", "cli.py", "throughline.py"} <= set(wheel.namelist())
