"""How a run was made."""
