"""Item analysis: difficulty, discrimination and suspected wrong keys."""
