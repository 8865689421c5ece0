"""Maximum-likelihood fits of the exact layer's models to observed preferences."""
