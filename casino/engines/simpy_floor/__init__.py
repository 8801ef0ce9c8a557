"""The floor as SimPy processes. This is the model to read: start with `model.py`."""
