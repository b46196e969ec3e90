"""A served assistant: failover, a turn's time with PostgreSQL, and requests that cost much.

Everything runs on loopback, with a throwaway PostgreSQL cluster (Linux).
"""

from .turn_time import rows

__all__ = ["rows"]
