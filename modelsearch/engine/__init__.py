"""One pass over the rows, then batches of work spread over threads or a cluster."""
