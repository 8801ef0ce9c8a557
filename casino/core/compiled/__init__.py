"""All that knows of Numba: how records and portable functions become machine code."""

from casino.core.compiled import logs as logs  # each registers its stand-in
from casino.core.compiled import streams as streams
