"""Turns the files that people write into trees of text, and text into exact values."""
