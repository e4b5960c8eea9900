"""The failure that is reported without a traceback."""


class BenchError(Exception):
    """Bad input, a program that failed, or a result that is wrong."""
