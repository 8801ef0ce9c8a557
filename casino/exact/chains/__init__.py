"""The Markov chain of a visit, and the three ways in which `casino ruin` solves one."""
