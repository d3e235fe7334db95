"""The tables that only analytics reads or writes."""
