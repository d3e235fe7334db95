"""Tests of a judge: adversarial replies with known verdicts, and second opinions on the rules."""
