"""A character BiLSTM-CRF, trained as a rival to crfner. Run it with `python -m experiments.neural`."""
