"""One file a wire protocol, each with a `KIND`, and the few codecs that they need."""
