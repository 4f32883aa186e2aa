"""The built-in writer: a summary made of the source's own sentences, so that all of it is true."""
