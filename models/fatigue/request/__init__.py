"""What a request may hold, checked and turned into records, spectra and transfer functions."""
