"""Checks of whether a reply follows an instruction: IFEval's 25, a JSON Schema and a regular expression."""
