"""The message bus between services: bounded queues in one process, or NATS JetStream between several.

`base.py` is the interface, `topics.py` lists the subjects, and `memory.py` and `jetstream.py` implement it.
"""
