"""The commands that check claims and certificates, and decide about losses."""
