"""ReLE's analytics: from a frame of answers to a profile and a portfolio."""
