"""Running over many documents, on the local cores or on a cluster."""
