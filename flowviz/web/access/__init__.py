"""Who may reach which workspace."""
