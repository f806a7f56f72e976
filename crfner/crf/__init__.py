"""A linear-chain CRF over integer features. It knows nothing of Chinese or medicine.

The same names mean the same things in every module:

    features   int32 [units, templates]   the row of `weights` that each template selects; row 0 is all zeros
    sentences  int64 [sentences, 2]       start and end of each sequence among the units
    labels     int32 [units]
    weights    [rows, width]              a column for each label, padded to whole blocks of LANES;
                                          float32 in training, int16 once stored
    t is a position, x the label before it and y the label at it.
"""
