"""The one exception that flowviz raises on purpose."""


class FlowvizError(ValueError):
    """A refusal whose message names the cause and can be shown to the user as it is."""
