"""Questions and replies as the page shows them, with formulas typeset and the answer marked."""
