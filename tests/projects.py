"""A user's small project, for tests of what commands do to its files."""

from pathlib import Path

INPUTS = {
    "floor.yaml": """
duration: 2h
tables: {t: {game: prime, count: 2}}
players: {guests: {arrivals: guests.csv, bankroll: 100, stake: 5, rounds: 3}}
""",
    "guests.csv": "time,arrivals per hour\n00:00,6\n12:00,6\n",
    "machine.yaml": "kind: reels\nstrips: reels.csv\npatterns: [{match: [a, a, a], pays: [7]}]\n",
    "reels.csv": "Reel 1,Reel 2,Reel 3\n" + "a,a,a\nb,b,b\n" * 2,
    "deal.dl": "hcp(north) >= 15\n",
}
RUN = ["run", "floor.yaml", "--seed", 1, "--workers", 1, "--out", "day"]
STAFF = "staff floor.yaml --seed 1 --replications 2 --workers 1 --max-turnaway 50% --out"


def contents(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}
