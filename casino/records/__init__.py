"""A casino's own records. `loading.load_records` reads them, and `model.py` says what it gives."""
