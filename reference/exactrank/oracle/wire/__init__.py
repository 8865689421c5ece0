"""The reference side of the protocol: its server, test vectors and JSON Schemas."""
