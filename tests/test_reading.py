"""A verdict as a newcomer reads it: in a terminal, in a notebook and in the report."""

import flukecheck as fc
import numpy as np
import pytest
from bs4 import BeautifulSoup
from flukecheck._verdict.parameters import parameters_in
from matplotlib.figure import Figure
from sweeps import noise, refused, skilled


def words(result):
    return " ".join(str(result).split())


def tables(html):
    found = BeautifulSoup(html, "html.parser").find_all("table")
    return [[[cell.text for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")] for table in found]


@pytest.mark.parametrize("returns", [noise(630), skilled(630)], ids=["fail", "pass"])
def test_the_answer_comes_first_and_the_table_last(returns):
    result = fc.gate(fc.Panel(returns, periods_per_year=252))
    text = words(result)
    order = ["clears the gate", "Measured against", "Why:", "What to do next:", "years needed"]
    assert sorted(order, key=text.index) == order
    assert "over 2.5 years (630 periods" in text
    assert any("PBO's 16 blocks" in note for note in result.notes)
    assert [it for it in ("by Lo", "PBO's 16 blocks") if it in text] == []
    assert max(map(len, str(result).splitlines())) <= 110


def test_without_a_frequency_lengths_are_in_periods():
    text = words(fc.gate(noise()))
    assert "periods needed" in text
    assert "year" not in text


def test_a_few_hours_are_not_given_in_years():
    text = words(fc.gate(fc.Panel(noise(300) / 30, periods_per_year=525_600)))
    assert "over 300 periods, 525,600 a year." in text
    assert "years" not in text


def test_an_order_that_is_not_by_p_value_is_explained():
    results = [fc.gate(noise(300, 30, seed)) for seed in range(20)]
    is_out_of_order = [(np.diff(it.familywise_test.p_value[it.ranking[:5]]) < 0).any() for it in results]
    assert [
        "whose family-wise p is smaller, because its DSR is higher" in words(it) for it in results
    ] == is_out_of_order
    assert 0 < sum(is_out_of_order) < len(results)


def test_a_notebook_gets_real_tables():
    returns = {f"<b>${at}$</b>": it for at, it in enumerate(skilled().T)}
    result = fc.gate(returns)
    for shown in (
        result,
        result.deflated_sharpe,
        fc.confidence_set(returns),
        fc.gate_many({"<b>": returns}),
        result.pbo.cases,
    ):
        html = shown._repr_html_()
        assert "<pre" not in html
        assert "<b>" not in html
        assert len({len(row) for row in tables(html)[-1]}) == 1
    header, first, *_ = tables(result._repr_html_())[-1]
    assert (header[0], header[-1], first[0], first[-1]) == ("candidate", "clears", "<b>$0$</b>", "yes")


def performance(result):
    return next(dict(zip(*table, strict=True)) for table in tables(result.to_html()) if "largest drawdown" in table[0])


def test_the_report_gives_return_volatility_and_drawdown():
    returns = skilled(504)
    equity = np.cumprod([1, *(1 + returns[:, 0])])
    expected = {
        "candidate": "0",
        "annual compound return": f"{100 * (equity[-1] ** 0.5 - 1):.3g}%",
        "annual volatility": f"{100 * returns[:, 0].std(ddof=1) * 252**0.5:#.3g}%",
        "largest drawdown": f"{100 * (1 - equity / np.maximum.accumulate(equity)).max():#.3g}%",
    }
    for units in (1, 100):
        assert performance(fc.gate(fc.Panel(units * returns, periods_per_year=252))) == expected
    in_money = performance(fc.gate(fc.Panel(1e6 * returns, periods_per_year=252)))
    assert in_money["annual mean return"] == f"{252e6 * returns[:, 0].mean():,.0f}"
    held_out = performance(fc.gate(returns, searched_until=251))
    assert held_out["per-period volatility"] == f"{100 * returns[252:, 0].std(ddof=1):#.3g}%"


@pytest.mark.parametrize(
    ("pattern", "titles"),
    [
        ("ma_{}_{}", ["Parameter 1", "Parameter 2"]),
        ("fast={}, slow={}", ["fast", "slow"]),
        ("v2-{}-{}", ["Parameter 1", "Parameter 2"]),
    ],
)
def test_parameters_are_read_from_names(pattern, titles):
    found = parameters_in([pattern.format(fast, slow) for fast in (10, 5) for slow in (0.5, 100, 20)])
    assert [it.title for it in found] == titles
    assert [it.values for it in found] == [["5", "10"], ["0.5", "20", "100"]]
    assert [it.places.tolist() for it in found] == [[1, 1, 1, 0, 0, 0], [0, 2, 1, 0, 2, 1]]


def test_the_heat_map_marks_those_that_clear():
    names = [(kind, level, days) for kind in ("$a$", "b") for level in (1, -1, 0) for days in (40, 10, 20, 30)]
    returns = skilled(250, len(names))
    result = fc.gate(dict(zip(names, returns.T, strict=True)))
    axes = fc.plot.parameter_map(result, Figure().subplots())
    best = result.deflated_sharpe.sharpe.reshape(2, 3, 4).max(axis=0)
    np.testing.assert_array_equal(axes.images[0].get_array(), best[[1, 2, 0]][:, [1, 2, 3, 0]])
    assert axes.collections[0].get_offsets().tolist() == [[3, 2]]
    assert "by parameter" in result.to_html()
    with refused("not_computed"):
        fc.plot.parameter_map(fc.gate(returns))


def test_a_ledgers_report_has_its_whole_head(tmp_path):
    with fc.Ledger(tmp_path / "research.db") as ledger:
        for series in noise().T[:3]:
            ledger.add(series)
        result = ledger.gate()
    assert result.ledger.head in result.to_html()


def test_many_parameters_are_counted_and_none_is_cut(tmp_path):
    with fc.Ledger(tmp_path / "research.db") as ledger:
        ledger.add(noise()[:, 0], params={f"weight_{at:02}": 0.123456 for at in range(30)})
        assert "weight_07=0.123456 and 22 more." in words(ledger.gate())
