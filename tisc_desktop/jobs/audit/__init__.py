"""Find the faults of a data set: wrong labels, twice-filed people, copies, and photos without a face."""
