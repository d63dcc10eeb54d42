"""The exception types that several subpackages raise."""


class InputError(ValueError):
    """Invalid user input, as opposed to a bug. The `memcap` command prints only its message."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython shows instead of a traceback."""
        return [str(self)]


class TooLargeError(InputError):
    """The input exceeds a documented limit on size, memory or work. A subclass of ValueError."""


class ConvergenceError(RuntimeError):
    """The solver found no certificate, or an iteration did not converge, so there is no result."""
