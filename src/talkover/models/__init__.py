"""Turn-based models: a whole history goes in, and one reply's text comes out. No timing is measured."""
