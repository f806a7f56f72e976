"""`make bench`: crfner and the baseline side by side, in one run."""
