"""Segmenters. Each takes padded characters and marks those that start a word."""
