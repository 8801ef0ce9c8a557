"""Compiled loops over a machine on its own, away from any floor."""

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Memory as Memory
from casino.core.streams import Stream, StreamKey, Words
from casino.games.reels.referee import VideoReferee, read_wager
from casino.games.reels.refereeing import NO_LIMIT, read_logged
from casino.games.reels.scanning import scan_spins
from casino.games.reels.spinning import ReelRules, wager

scan_block, logged_block = Kernel(scan_spins), Kernel(read_logged)


@Kernel
def spin_block(
    rules: ReelRules, stream: Stream, key: StreamKey, block: int, results: Words
) -> None:
    """Fill `results` with wagers. A block below 0 goes on with the stream as it stands."""
    if block >= 0:
        stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = wager(rules, stream, None)


@Kernel
def referee_block(
    referee: VideoReferee, stream: Stream, key: StreamKey, block: int, results: Words
) -> None:
    if block >= 0:
        stream.start(key, 0, block)
    for at in range(len(results)):
        results[at] = read_wager(referee, stream, NO_LIMIT)
