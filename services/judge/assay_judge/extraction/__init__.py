"""Find the answer that a reply gives, without a look at the reference.

`answer.py` runs the steps that every type of item shares: `cut`, `collect` and `resolve`. A `Reader` knows how one
type's answers are spelt: `choice`, `truth`, `labels` and `free_text`.
"""
