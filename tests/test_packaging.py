"""What the package declares is what it uses, and installs where the README says."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import product
from pathlib import Path

from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Run as programs, or loaded by the libraries that we call.
NOT_IMPORTED = {"onnx", "sqlalchemy", "threadpoolctl", "uv", "uvicorn"}
PLATFORMS = {
    ("linux", "x86_64"): [f"manylinux_2_{n}_x86_64" for n in range(5, 29)]
    + [f"manylinux{n}_x86_64" for n in (1, 2010, 2014)],
    ("linux", "aarch64"): [f"manylinux_2_{n}_aarch64" for n in range(5, 29)] + ["manylinux2014_aarch64"],
    ("darwin", "arm64"): list(tags.mac_platforms((14, 0), "arm64")),
    ("win32", "AMD64"): ["win_amd64"],
}


def test_the_libraries_that_are_imported_are_those_declared():
    modules = set()
    for path in (path for root in ("src", "flows", "serving") for path in (ROOT / root).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                )
                modules |= {name.split(".")[0] for name in names if not name.startswith("assignable")}
    # Pydantic pins its core.
    modules -= {*sys.stdlib_module_names, "pydantic_core"}
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    known = packages_distributions()
    providers = {module: set(map(canonicalize_name, known[module])) for module in modules}
    assert {module for module in modules if not providers[module] & declared} == set()
    assert declared - set().union(*providers.values()) - {"tensorflow", "tensorflow-cpu"} == NOT_IMPORTED


def test_the_lock_has_wheels_for_every_python_and_platform_that_is_claimed():
    minors = [n for n in range(8, 30) if f"3.{n}" in SpecifierSet(PROJECT["requires-python"])]
    assert [f"3.{minor}" for minor in minors] == (ROOT / ".python-version").read_text().split()
    assert f"with Python 3.{minors[0]}," in (ROOT / "README.md").read_text()
    export = [
        sys.executable,
        "-m",
        "uv",
        "export",
        "--frozen",
        "--no-dev",
        "--no-hashes",
        "--no-emit-project",
    ]
    lines = subprocess.run(export, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    required = [Requirement(line) for line in lines if not line.lstrip().startswith("#")]
    wheels = {
        (package["name"], f"=={package['version']}"): {
            tag
            for wheel in package["wheels"]
            for tag in parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
        }
        for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"]
        if "wheels" in package
    }
    for minor, ((system, machine), platforms) in product(minors, PLATFORMS.items()):
        usable = {
            *tags.cpython_tags((3, minor), platforms=platforms),
            *tags.compatible_tags((3, minor), platforms=platforms),
        }
        there = {"python_full_version": f"3.{minor}.0", "sys_platform": system, "platform_machine": machine}
        lacking = {
            each.name
            for each in required
            if (not each.marker or each.marker.evaluate(there))
            and not wheels.get((each.name, str(each.specifier)), set()) & usable
        }
        # Plain Python, which needs no compiler.
        assert lacking <= {"antlr4-python3-runtime"}, (minor, system, machine)
