"""What results say of themselves is true."""

import flukecheck as fc
import pytest
from sweeps import DATA, noise, skilled


def text_of(result):
    return " ".join(str(result).split())


def download(name):
    return fc.read_panel(DATA / "downloads" / name)


def test_nothing_is_true_after_a_fail():
    failed, passed = fc.gate(noise()), fc.gate(skilled())
    assert [bool(it) for it in failed.criteria] == [it.passed for it in failed.criteria]
    assert not all(failed.criteria)
    assert not failed.criteria
    assert passed.criteria
    assert fc.gate_many({"a": skilled()})
    for sweeps in ({"a": skilled(), "b": noise()}, {"a": skilled(), "b": "absent.csv"}, {}):
        assert not fc.gate_many(sweeps)


def test_the_hurdle_is_not_called_the_best_of_luck():
    result = fc.gate(skilled())
    for text in (text_of(result), text_of(result.deflated_sharpe), result.to_html()):
        assert "hurdle for the per-period Sharpe ratio" in text
        assert "expected by luck" not in text


def test_a_lone_candidate_is_not_said_to_survive_more_trials():
    panel = download("lone_candidate.csv")
    assert fc.gate(panel, unseen_trials=1).criteria["min_dsr"].value < 0.95
    assert "survives" not in text_of(fc.gate(panel))


def test_pbo_says_what_it_ranks_by():
    panel = download("pbo_mixed_volatility.csv")
    assert "ranking by Sharpe ratio" in text_of(fc.gate(panel))
    assert "ranking by mean return" in text_of(fc.pbo(panel))


@pytest.mark.parametrize(("candidates", "share"), [(3, "0.67"), (4, "0.5"), (5, "0.6")])
def test_what_noise_gives(candidates, share):
    assert f"Pure noise gives about {share}," in text_of(fc.pbo(noise(candidates=candidates)))


def test_a_high_pbo_beside_a_pass_is_explained():
    result = fc.gate(noise() - noise().mean(axis=0) + 0.004)
    assert result.passed
    assert result.pbo.pbo > 0.5
    assert "does not undo the pass" in text_of(result)


@pytest.mark.parametrize(
    "call", [fc.gate, fc.deflated_sharpe, fc.min_track_record, fc.familywise_test, fc.haircut_sharpe]
)
def test_an_information_ratio_goes_by_its_name(call):
    text = text_of(call(fc.Panel(noise(), benchmark=noise(seed=1)[:, 0], periods_per_year=252)))
    assert "annual information ratio" in text
    assert "annual Sharpe" not in text
