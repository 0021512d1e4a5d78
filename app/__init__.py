"""HTTP and the command line: parse, call `models`, format."""
