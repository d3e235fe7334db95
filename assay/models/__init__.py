"""Naming models, and asking them through their targets. Only `client` and `embeddings` load aiohttp."""
