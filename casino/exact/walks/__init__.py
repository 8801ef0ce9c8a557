"""A visit as a walk among balances: followed exactly where it can be, and else on a grid."""
