"""The machinery that counts a rule into a pay table, with exact chances."""
