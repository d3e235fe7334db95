"""Every table, defined once and drawn in several forms.

`table` is the model, and `figures` says how each kind of number is written. `scores`, `analytics`, `papers`,
`profiles`, `portfolio` and `audit` define the tables, and `report` names those of a report. `markdown`, `latex`,
`spreadsheet` and `page` draw them, as `assay_cli.tables.drawing` does in a terminal.
"""
