"""FlowJo 10 workspaces. FlowJo publishes no specification, so docs/flowjo.md says what is taken as known."""
