"""The web page: its files, and the API as JSON over HTTP."""
