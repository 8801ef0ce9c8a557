"""What is raised in place of an answer."""


class NotExact(Exception):
    """Says why a group's visit cannot be calculated."""


def never_ends() -> NotExact:
    return NotExact("nothing but closing ends their visit")


def no_edge() -> NotExact:
    return NotExact(
        "the house has no edge on their bets, so without a 'goal' or 'rounds' the mean visit is "
        "endless"
    )
