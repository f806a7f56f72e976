"""The case-record paper: three learners, with and without cleaning. Run `python -m experiments.tcm`."""
