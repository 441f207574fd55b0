"""Each public call's docstring has an example, which runs and gives what it shows."""

import doctest
import inspect

import flukecheck as fc
import pytest
from matplotlib import pyplot

CLASSES = (fc.Panel, fc.Policy, fc.Ledger, fc.Sweep, fc.CombinatorialPurgedCV)
METHODS = (fc.GateResult.to_json, fc.GateResult.to_html, fc.Policy.from_toml)
CALLS = [
    *(
        it
        for module in (fc, fc.formulas, fc.plot)
        for name in module.__all__
        if inspect.isfunction(it := getattr(module, name))
    ),
    *(it.__func__ for it in vars(fc.Panel).values() if isinstance(it, staticmethod)),
    *CLASSES,
    *METHODS,
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: f"{call.__module__}.{call.__qualname__}")
def test_the_example(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(call), {}, call.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example)
    pyplot.close("all")
    assert (outcome.failed, outcome.attempted > 0) == (0, True)
