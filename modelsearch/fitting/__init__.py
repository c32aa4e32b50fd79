"""Named terms fitted to some rows, by least squares or by maximum likelihood."""
