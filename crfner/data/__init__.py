"""Where data comes from: named corpora, term lists, segmented corpora and their downloads."""
