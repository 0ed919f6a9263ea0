"""The records that claims cite, and the readers and indexes that find them."""
