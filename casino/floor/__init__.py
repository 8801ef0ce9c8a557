"""The rules of the casino, each written once as a step on records. The engines do the waiting."""
