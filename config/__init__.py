"""Settings, URLs, the server, the command line and sign-in: what wires the apps together."""
