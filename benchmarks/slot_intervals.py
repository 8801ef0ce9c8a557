"""How often the interval of a simulated slot return holds the counted one.

Usage: python benchmarks/slot_intervals.py [RUNS]

The samples are hundreds of times smaller than a real one, which is the harder case. It exits with 1
if a share falls short.
"""

import sys
from pathlib import Path

from casino.games.catalogue import load_game
from casino.games.reels.grid.estimating import ReturnSimulator

GAMES = "gem_falls", str(Path(__file__).parent / "scenarios" / "many_ways.game.yaml")
WORKS = 10**6, 5 * 10**6
LEAST_COVERAGE = 0.92


def main(runs: int) -> None:
    shares = []
    for game in map(load_game, GAMES):
        simulator, truth = ReturnSimulator(game.stated, game.wheels), game.bets[0].rtp
        for work in WORKS:
            sizes = simulator.plan(work)
            found = [simulator.simulate(sizes, f"run {n}").bets["spin"] for n in range(runs)]
            shares.append(sum(each["low"] <= truth <= each["high"] for each in found) / runs)
            plays = sum(size.plays for size in sizes.values())
            print(f"{game.name}, {plays:,} plays: {shares[-1]:.1%} of {runs} intervals hold")
    sys.exit(min(shares) < LEAST_COVERAGE)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
