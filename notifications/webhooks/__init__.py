"""Calls an owner's addresses when their tasks end, after the Standard Webhooks scheme."""
