"""What the tables of He and Guan share: the corpus under study, and the grid of models."""
