"""The files and the protocol of the Moses decoder, free of Django."""
