# A game written in Python. It runs only with --allow-python.
kind: python
file: higher_card.py
decks: 6
