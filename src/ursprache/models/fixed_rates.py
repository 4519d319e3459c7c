"""The reading of ``--rates`` is in ``formats.tables.rates``."""

from ursprache.formats.tables.rates import read_rates, states_of_rates

__all__ = ["read_rates", "states_of_rates"]
