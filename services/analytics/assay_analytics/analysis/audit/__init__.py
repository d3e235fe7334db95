"""Measures a judge against another judge, or against people's labels."""
