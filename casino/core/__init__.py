"""Small rules and tools that every other layer builds on."""
