"""Rows from XLSX and XLSM."""
