"""What `--help` shows. Every command imports this, so it loads nothing heavy."""
