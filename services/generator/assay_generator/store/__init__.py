"""The tables that only the generator writes."""
