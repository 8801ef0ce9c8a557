def tour_bus(floor, seats: int = 50, every: str = "2h"):
    """A bus comes at fixed times, and each of its seats is taken four times in five."""
    while True:
        yield floor.wait(every)
        passengers = floor.random.binomial(seats, 0.8)
        floor.admit("tourists", passengers)
        floor.record("passengers", passengers)
