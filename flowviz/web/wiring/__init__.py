"""The few shapes of Dash callback that the pages share. docs/architecture.md shows how they fit together."""
