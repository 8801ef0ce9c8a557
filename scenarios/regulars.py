def regular(floor, person, chance, limit_cents):
    for day, comes in enumerate(floor.random.random(90) < chance):
        if day % 30 == 0:
            room = limit_cents  # what they may yet lose this month; a win adds to it
        tomorrow = floor.wait("1d")
        if comes and room >= 300:
            visit = yield floor.admit("regulars", person_id=person, bankroll_cents=min(room, 20000))
            room += visit.net_cents
        yield tomorrow


def regulars(floor, limit: int = 10**9):
    for person in range(10):  # 0 and 1 are the heaviest by habit, so luck does not select them
        floor.env.process(regular(floor, person, 0.7 if person < 2 else 0.1, 100 * limit))
    yield floor.wait("90d")


if __name__ == "__main__":
    import casino

    compare = casino.run("regulars.yaml", seed=1, allow_python=True).compare
    house = compare(measure=lambda v: v.expected_cents.sum() / 100).round()
    heavy = compare(measure=lambda v: v.expected_cents[v.person_id < 2].sum() / 100 / 2).round()
    print(f"The house's revenue ($)\n{house.T}\n\nEach heavy player's loss ($)\n{heavy.T}")
