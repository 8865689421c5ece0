"""Questions about a user's own loss, each answered for one m and with a certificate."""
