"""Answers in words, tables and figures, for the terminal, a notebook and report.html."""
