"""The one exception that flowviz raises on purpose."""


class FlowvizError(ValueError):
    """A refusal whose message names the cause and can be shown to the user as it is."""

    def naming(self, sample_name: str) -> str:
        """The message, for a list in which it must say which sample it is about."""
        return str(self) if sample_name in str(self) else f"{sample_name}: {self}"
