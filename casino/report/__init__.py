"""The page report.html, and the figures that go with it."""
