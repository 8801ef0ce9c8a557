"""Sets a model beside a casino's own records. It plays in memory, and writes no run folder."""
