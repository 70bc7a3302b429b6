"""Statistical machine translation: training, decoding and adaptation, free of Django."""
