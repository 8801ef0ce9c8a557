import pytest

import casino
from casino.games.catalogue import load_game


@pytest.mark.parametrize("value", [">= 10", "> 10", ">10", ">5", "!= 7"])
@pytest.mark.parametrize("bet", ["\n    when: {}  # high\n    pays: 1 to 1", " {{when: {}}}\n"])
def test_a_value_that_starts_with_a_sign_of_yaml_needs_quotes(write, value, bet):
    text = "bets:\n  high:" + bet.format(value)
    line = text[: text.index("when")].count("\n") + 1
    with pytest.raises(casino.ScenarioError, match=f'line {line}: .*needs quotes: write "{value}"'):
        load_game(write("g.yaml", text))
