"""Tells owners what happened: WebSocket, server-sent events, the inbox and webhooks."""
