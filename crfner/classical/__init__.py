"""Ming and Qing case records: the cleaning of the case-record paper, section 2.1, and hard-wrapped books."""
