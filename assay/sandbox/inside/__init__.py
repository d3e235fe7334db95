"""What runs in the sandbox. No other part of Assay is there, so these modules import only the standard library."""
