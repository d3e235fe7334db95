"""Who is asked. A target makes one attempt at one reply; `assay.models.client` retries, paces and meters it."""
