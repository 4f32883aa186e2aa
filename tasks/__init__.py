"""The kernel: durable tasks made of steps, driven by events. It knows no feature."""
