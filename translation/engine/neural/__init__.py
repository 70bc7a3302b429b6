"""The neural engine: a pretrained Transformer that learns from corrections."""
