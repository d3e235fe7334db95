"""What every part means by an item, a reply and a verdict. No I/O."""
