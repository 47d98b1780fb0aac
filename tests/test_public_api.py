import inspect
import re
import subprocess
import sys

import mlc_core
from mlc_core.runs import reproduce


def test_every_public_name_exists():
    assert [getattr(mlc_core, name).__name__ for name in mlc_core.__all__] == mlc_core.__all__
    assert not hasattr(mlc_core, "no_such_name")


def test_every_public_function_has_a_readable_signature():
    functions = filter(inspect.isfunction, (getattr(mlc_core, name) for name in mlc_core.__all__))
    signatures = {function.__name__: inspect.signature(function) for function in functions}
    assert list(signatures["save_model"].parameters) == ["model", "target"]


def test_importing_the_package_loads_no_library():
    check = "import sys, mlc_core; assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_runs_python_uses_only_public_names(blend_run):
    code = reproduce.python(blend_run.dataset, blend_run.settings.changed({"seed": 1}))
    assert re.findall(r".*import .*", code) == ["import mlc_core as mlc"]
    used = re.findall(r"\bmlc\.(\w+)", code)
    assert used and set(used) <= set(mlc_core.__all__)
