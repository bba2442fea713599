"""Time spans, labels, figures and errors. Nothing here knows of audio or sockets."""
