"""The games. Each becomes a `Playable`, which gives its odds and plays rounds for any engine."""
