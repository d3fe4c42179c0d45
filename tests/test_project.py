import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from helpers import ROOT


def test_the_import_order_holds():
    code = "from importlinter.cli import lint_imports_command as main; main()"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_every_dependency_is_used_and_every_import_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    imported = set()
    for path in (ROOT / "nextword").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    imported -= {*sys.stdlib_module_names, "_typeshed", "nextword", "onnx"}
    assert {
        packages_distributions()[name][0].lower().replace("_", "-") for name in imported
    } == declared
