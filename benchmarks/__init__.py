"""Speed beside peers (`make bench`) and accuracy studies (`benchmarks.accuracy`)."""
